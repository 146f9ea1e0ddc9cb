// cuRAND.
#include <curand_kernel.h>

#define ROW_FILE "library/curand.h"
#include "../recording.h"
#include "operands.h"

typedef curandStatePhilox4_32_10_t Philox;

// The sizes vary from thread to thread, up to `most_bits`.
__device__ Bits count(int operand, int most_bits) {
    Bits specials[SPECIALS] = { 0, 1, 2, 3, 4, 5, 7, 1234, 0xffffffff, 0x100000000, 0x3ffffffff, ~0ull - 1, ~0ull };
    return (special(operand) >= 0 ? specials[special(operand)] : noise(operand) >> noise(operand + 1) % 64) & ~0ull >> (64 - most_bits);
}

template <class State> __device__ State seeded(int most_bits) {
    State state;
    curand_init(count(2, 64), count(0, most_bits), count(1, most_bits), &state);
    return state;
}

template <class State> __device__ Bits drawn(State &state) {
    Bits sum = 0;
    for (int turn = 0; turn < 7; turn++) ADD(curand(&state))
    return sum;
}

template <class State> __device__ Bits first_of(State state) { return drawn(state); }

__device__ Bits all(uint4 v) { return mixed(mixed(mixed(v.x, v.y), v.z), v.w); }
__device__ Bits all(float4 v) { return all(make_uint4(__float_as_uint(v.x), __float_as_uint(v.y), __float_as_uint(v.z), __float_as_uint(v.w))); }

// The error of a normal number is absolute, so it is measured next to a larger one.
template <class T> __device__ T near(T value) { return value + 24; }

__device__ curandState states[INPUTS];

__global__ void evaluate() {
    states[threadIdx.x] = seeded<curandState>(5);
    curandState *xorwow = &states[threadIdx.x];
    Philox own = seeded<Philox>(64), *philox = &own;
    int row = 0;
#include "curand.h"
}
