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
