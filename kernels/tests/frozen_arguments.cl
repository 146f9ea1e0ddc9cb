// For tests/calls/frozen_arguments.rs. Each kernel runs as one work-item, unless it reads its id.

typedef struct { int count; float scale; int unused; } Span;
typedef struct { short tag; uint sizes[3]; } Box;

// These are in C.
int triangle(int count);
int shrink(int *count);

int of_span(Span span) { return triangle(span.count) * span.scale; }

kernel void roles(global int *out, const int rounds, uint divisor, long pitch, int bound, int offset, int flag, int2 tile) {
    int i = get_global_id(0);
    if (i >= bound) return;
    out[i * pitch] = triangle(rounds) + (i + 70) / divisor + offset + (flag ? 1000 : 0) + 9 % tile.y;
}

// It keeps its type, its sign and its size.
__attribute__((overloadable)) int kind(char c) { return 1; }
__attribute__((overloadable)) int kind(int c) { return 2; }
kernel void narrow(global long *out, char small, ulong large) {
    out[0] = 256 / small * kind(small) * (int)sizeof small;
    out[1] = ULONG_MAX / large;
}

kernel void changed(global int *out, int counted, int pointed_to, Span span) {
    while (counted--) out[0] += 1;
    out[1] = counted;
    out[2] = shrink(&pointed_to);
    out[3] = pointed_to;
    span.count++;
    out[4] = of_span(span);
}

kernel void members(global int *out, const Span span, Box box, Box written) {
    out[0] = of_span(span);
    for (int axis = 0; axis < 3; axis++) out[1] += 60 / box.sizes[axis];
    written.sizes[out[2]] = 4;
    out[2] = 60 / written.sizes[0] + box.tag;
}

kernel void inner(global int *out, int count) { *out = triangle(count); }
kernel void outer(global int *out, int count) { inner(out, count + 1); }

kernel void strided(global int *out, int count) {
    for (int i = get_local_id(0); i < count; i += get_local_size(0)) out[i] = get_local_size(0);
}

kernel void plain(global int *out, int count) {
    size_t i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    if (i < count) out[i] = count;
}

// The quotients are unspecified if `width` is 0, and nothing else is.
kernel void by_zero(global int *out, int width, int2 tile, int rows) {
    int i = get_global_id(0), column = i;
    column %= width / 2;
    if (i / width < rows) out[i] = 1;
    if (column < rows) out[i] = 2;
    if (((int2)i / tile).y < rows) out[i] = 3;
    out[i] = 7;
}

kernel void own_copies(global int *out, Span assigned, Span pointed_to);
void lengthen(Span *span) { span->count += get_local_id(0); }
kernel void own_copies(global int *out, Span assigned, Span pointed_to) {
    if (get_local_id(0) < 3) {
        assigned.count += get_local_id(0);
        lengthen(&pointed_to);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = 100 * triangle(assigned.count) + pointed_to.count;
}

kernel void unrolled(global uint *out, uint count) {
    uint value = get_local_id(0);
#pragma unroll
    for (uint i = 0; i < count; i++) value = value * value + i;
    *out = value;
}
