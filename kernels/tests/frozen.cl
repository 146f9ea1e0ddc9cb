// For tests/calls/frozen.rs, which declares the symbols in capitals.

typedef enum { ADD, MULTIPLY } Operation;
typedef struct { bool is_on; Operation operation; union { uint bits; float real; } either; short steps[3]; } Recipe;

__constant__ Recipe recipe = { true, MULTIPLY, { 0x40400000 }, { -1, 2, -3 } };
__constant__ int modulus = 7, shift = 1, flag, bound = 3, offset;
__constant__ int2 sides = (int2)(2, 3);
__constant__ uint extents[3] = { 2, 3, 4 };
__device__ int quiet = 3, noisy = 3;

__attribute__((overloadable)) int kind(signed char c) { return 1; }
__attribute__((overloadable)) int kind(int c) { return 2; }
__constant__ signed char tiny = -128;

int repeated(int times) {
    int sum = 0;
    for (int i = 0; i < times; i++) sum += 10;
    return sum;
}

int by_copy(Settings settings) { return repeated(settings.radius) + (int)settings.time; }

kernel void declared(global int *out) { *out = repeated(COUNT); }
kernel void member(global int *out) { *out = repeated(SETTINGS.radius) + (int)SETTINGS.time; }
kernel void copied(global int *out) { *out = by_copy(SETTINGS); }
kernel void caller(global int *out) { declared(out + 1); *out = COUNT; }

kernel void kinds(global int *out) {
    Recipe copy = recipe;
    out[0] = recipe.is_on + 10 * recipe.operation + 100 * (int)recipe.either.real;
    out[1] = recipe.steps[out[1]] + 10 * copy.steps[2];
    out[2] = sides.y + 10 * sides.yx.y + kind(tiny) * tiny;
    out[3] = as_int(SETTINGS.time);
    out[4] = SETTINGS.light.z + sizeof(recipe.steps) + sizeof SETTINGS.radius;
}

kernel void deciding(global int *out) {
    int i = get_global_id(0), index = 23;
    if (i >= bound) return;
    for (int axis = 0; axis < 2; axis++) index /= extents[axis];
    out[i] = (i + 20) % modulus + (1 << shift) + (flag ? 100 : 0) + offset + 1000 * index + 30 / sides.x;
}

kernel void mutable(global int *out) { *out = repeated(quiet) + repeated(noisy); }
kernel void writer(global int *out) { *out = ++noisy; }
kernel void through(global int *out, global int *alias) { *alias = 5; *out = quiet; }
kernel void guarded(global int *out) { *out = modulus ? 70 / modulus : -1; }
