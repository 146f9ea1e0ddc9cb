// Atomics, fences and barriers. Each atomic also has the forms `_block` and `_system`, which are the same here.
#define __SCOPES(T, name, text) \
    T name(T *, T) __QUOTED(text); T name##_block(T *, T) __QUOTED(text); T name##_system(T *, T) __QUOTED(text);
#define __OF_INTEGER(T, atomic) \
    __SCOPES(T, atomicAdd, atomic##_add($0, $1)) __SCOPES(T, atomicExch, atomic##_xchg($0, $1)) \
    T atomicCAS(T *, T, T) __QUOTED(atomic##_cmpxchg($0, $1, $2)); \
    T atomicCAS_block(T *, T, T) __QUOTED(atomic##_cmpxchg($0, $1, $2)); \
    T atomicCAS_system(T *, T, T) __QUOTED(atomic##_cmpxchg($0, $1, $2));
#define __OF_32_BITS(T) \
    __OF_INTEGER(T, atomic) __SCOPES(T, atomicSub, atomic_sub($0, $1)) \
    __SCOPES(T, atomicMin, atomic_min($0, $1)) __SCOPES(T, atomicMax, atomic_max($0, $1)) \
    __SCOPES(T, atomicAnd, atomic_and($0, $1)) __SCOPES(T, atomicOr, atomic_or($0, $1)) __SCOPES(T, atomicXor, atomic_xor($0, $1))
__OF_32_BITS(int) __OF_32_BITS(unsigned) __OF_INTEGER(unsigned long long, atom)
__SCOPES(float, atomicExch, atomic_xchg($0, $1))

float __ptx_add(float *, float) __opencl__("__unitcp_add_float($0, $1)");
double __ptx_add(double *, double) __opencl__("__unitcp_add_double($0, $1)");

// It tries until no other thread has come between. A plain read first would be a race, so the first try is a guess.
#define __BY_RETRYING(T, Bits, name, next) \
    T name(T *place, T value) { \
        if constexpr (__has_ptx && std::is_floating_point_v<T>) return __ptx_add(place, value); \
        else for (Bits seen = 0;;) { \
            union { Bits bits; T own; } both = { seen }; \
            T old = both.own; \
            both.own = next; \
            Bits found = atomicCAS((Bits *)place, seen, both.bits); \
            if (found == seen) return old; \
            seen = found; \
        } \
    } \
    T name##_block(T *place, T value) { return name(place, value); } \
    T name##_system(T *place, T value) { return name(place, value); }
#define __OF_64_BITS(T) \
    __BY_RETRYING(T, unsigned long long, atomicMin, min(old, value)) __BY_RETRYING(T, unsigned long long, atomicMax, max(old, value)) \
    __BY_RETRYING(T, unsigned long long, atomicAnd, old & value) __BY_RETRYING(T, unsigned long long, atomicOr, old | value) \
    __BY_RETRYING(T, unsigned long long, atomicXor, old ^ value)
__BY_RETRYING(float, unsigned, atomicAdd, old + value)
__BY_RETRYING(double, unsigned long long, atomicAdd, old + value)
__BY_RETRYING(unsigned, unsigned, atomicInc, old >= value ? 0 : old + 1)
__BY_RETRYING(unsigned, unsigned, atomicDec, old == 0 || old > value ? value : old - 1)
__OF_64_BITS(long long) __OF_64_BITS(unsigned long long)

#undef __BY_RETRYING
#undef __OF_32_BITS
#undef __OF_64_BITS
#undef __OF_INTEGER
#undef __QUOTED
#undef __SCOPES

void __syncthreads() __opencl__("barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)");
void __threadfence_block() __opencl__("mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)");

// NVIDIA's `mem_fence` only orders what the same block sees.
void __threadfence() {
    if constexpr (__has_ptx) asm volatile("membar.gl;" ::: "memory");
    else __threadfence_block();
}

void __threadfence_system() {
    if constexpr (__has_ptx) asm volatile("membar.sys;" ::: "memory");
    else __threadfence_block();
}

int __syncthreads_count(int predicate) {
    __shared__ int count;
    if ((threadIdx.x | threadIdx.y | threadIdx.z) == 0) count = 0;
    __syncthreads();
    if (predicate) atomicAdd(&count, 1);
    __syncthreads();
    int total = count;
    __syncthreads();
    return total;
}

int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }
int __syncthreads_and(int predicate) { return __syncthreads_count(!predicate) == 0; }
