// What the programs share that evaluate rows at the same inputs, whether nvcc or the library builds them. `ROW_FILE` names the
// rows. The program's kernel, `evaluate`, includes those with `ROW` as this file leaves it.
#include "letters.h"

typedef unsigned long long Bits;

// One thread takes each input. The first threads take every pair of special values.
const int INPUTS = 256, SPECIALS = 13;

__device__ Bits noise(int operand) {
    Bits bits = (threadIdx.x * 4 + operand + 1) * 0x9e3779b97f4a7c15;
    for (int round = 0; round < 2; round++) bits = (bits ^ bits >> 29) * 0xd6e8feb86659fd93;
    return bits ^ bits >> 32;
}

// Which special value an operand is, or -1.
__device__ int special(int operand) {
    if (threadIdx.x >= SPECIALS * SPECIALS) return -1;
    return operand == 0 ? threadIdx.x % SPECIALS : operand == 1 ? threadIdx.x / SPECIALS : noise(operand) % SPECIALS;
}

template <class T> __device__ Bits bits_of(T value) { return (Bits)value << (64 - 8 * sizeof(T)) >> (64 - 8 * sizeof(T)); }
__device__ Bits bits_of(float value) { return __float_as_uint(value); }
__device__ Bits bits_of(double value) { return __double_as_longlong(value); }

// A row that a device gets wrong if it takes subnormal floats for zero.
#ifdef WITHOUT_SUBNORMALS
#define OF_SUBNORMALS(...)
#else
#define OF_SUBNORMALS ROW
#endif

// Each row's text, how many units of the last place two results may be apart, and the letter of its type.
#define ROW(ulps, ...) #__VA_ARGS__ "\n"
__device__ char texts[] =
#include ROW_FILE
    ;
#undef ROW

#define ROW(ulps, ...) ulps,
__device__ unsigned tolerances[] = {
#include ROW_FILE
};
#undef ROW

const int ROWS = sizeof tolerances / sizeof *tolerances;
__device__ char letters[ROWS];
__device__ Bits results[ROWS * INPUTS];

template <class T> __device__ void put(int row, T value) {
    if (threadIdx.x == 0) letters[row] = Letter<T>::value;
    results[row * INPUTS + threadIdx.x] = bits_of(value);
}


// A build can take only every `STRIDE`th row, from `FIRST_ROW` on. The others have no letter.
#ifndef STRIDE
#define STRIDE 1
#define FIRST_ROW 0
#endif
#define ROW(ulps, ...) if constexpr (__COUNTER__ % STRIDE == FIRST_ROW) put(row, (__VA_ARGS__)); row++;

#ifdef RECORD
#include <cstdio>
#include <cstring>

__global__ void evaluate();

int main() {
    static char own_texts[sizeof texts], own_letters[ROWS];
    static Bits own_results[ROWS * INPUTS];
    evaluate<<<1, INPUTS>>>();
    cudaMemcpyFromSymbol(own_texts, texts, sizeof texts);
    cudaMemcpyFromSymbol(own_letters, letters, sizeof letters);
    cudaMemcpyFromSymbol(own_results, results, sizeof results);
    if (cudaError_t error = cudaGetLastError()) return fprintf(stderr, "%s\n", cudaGetErrorString(error)), 1;
    for (int row = 0; row < ROWS; row++) {
        printf("%s\t%c\t", strtok(row ? nullptr : own_texts, "\n"), own_letters[row]);
        for (int input = 0; input < INPUTS; input++) printf("%llx%c", own_results[row * INPUTS + input], input + 1 < INPUTS ? ' ' : '\n');
    }
}
#endif
