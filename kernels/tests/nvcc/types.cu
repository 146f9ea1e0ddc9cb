// The type of each call of `calls.h` for each mix of arguments, as a letter, or as `-` where no function takes them.
#include <algorithm>
#include <cmath>

#include "letters.h"

struct None {};
template <> struct Letter<None> { static const char value = '-'; };

#define CALL(mixes, name, ...) \
    template <class A, class B, class C> __device__ decltype(__VA_ARGS__) try_##name(int); \
    template <class A, class B, class C> __device__ None try_##name(long);
#include "calls.h"
#undef CALL

#define MIX(name, A, B, C) Letter<decltype(name<A, B, C>(0))>::value,
#define EACH_A(name, B) ' ', \
    MIX(name, bool, B, int) MIX(name, short, B, int) MIX(name, int, B, int) MIX(name, unsigned, B, int) MIX(name, long, B, int) \
    MIX(name, unsigned long, B, int) MIX(name, long long, B, int) MIX(name, unsigned long long, B, int) MIX(name, float, B, int) \
    MIX(name, double, B, int)
#define SINGLES(name) EACH_A(name, int)
#define PAIRS(name) \
    EACH_A(name, short) EACH_A(name, int) EACH_A(name, unsigned) EACH_A(name, long) EACH_A(name, unsigned long long) \
    EACH_A(name, float) EACH_A(name, double)
#define FEW_A(name, B, C) ' ', MIX(name, int, B, C) MIX(name, unsigned, B, C) MIX(name, float, B, C) MIX(name, double, B, C)
#define FEW_B(name, C) FEW_A(name, int, C) FEW_A(name, float, C) FEW_A(name, double, C)
#define TRIPLES(name) FEW_B(name, int) FEW_B(name, float) FEW_B(name, double)

// Each of these has one line for each call.
#define CALL(mixes, name, ...) #__VA_ARGS__ "\n"
__device__ char texts[] =
#include "calls.h"
    ;
#undef CALL

#define CALL(mixes, name, ...) mixes(try_##name) '\n',
__device__ char letters[] = {
#include "calls.h"
    0
};

__global__ void keep(char *out) { *out = texts[*out] + letters[*out]; }

#ifdef RECORD
#include <cstdio>
#include <cstring>

int main() {
    static char own_texts[sizeof texts], own_letters[sizeof letters];
    cudaMemcpyFromSymbol(own_texts, texts, sizeof texts);
    cudaMemcpyFromSymbol(own_letters, letters, sizeof letters);
    if (cudaError_t error = cudaGetLastError()) return fprintf(stderr, "%s\n", cudaGetErrorString(error)), 1;
    char *next_text = own_texts, *next_letters = own_letters;
    while (*next_text) printf("%s\t%s\n", strsep(&next_text, "\n"), strsep(&next_letters, "\n"));
}
#endif
