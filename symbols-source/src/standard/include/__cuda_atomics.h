// Atomics and fences. Each atomic also has the forms `_block` and `_system`, which are the same here.
#define __SCOPES(T, name, text) \
    T name(T *, T) __QUOTED(text); T name##_block(T *, T) __QUOTED(text); T name##_system(T *, T) __QUOTED(text);
#define __OF_INTEGER(T, atomic) \
    __SCOPES(T, atomicAdd, atomic##_add) __SCOPES(T, atomicExch, atomic##_xchg) \
    T atomicCAS(T *, T, T) __QUOTED(atomic##_cmpxchg); \
    T atomicCAS_block(T *, T, T) __QUOTED(atomic##_cmpxchg); \
    T atomicCAS_system(T *, T, T) __QUOTED(atomic##_cmpxchg);
#define __OF_32_BITS(T) \
    __OF_INTEGER(T, atomic) __SCOPES(T, atomicSub, atomic_sub) \
    __SCOPES(T, atomicMin, atomic_min) __SCOPES(T, atomicMax, atomic_max) \
    __SCOPES(T, atomicAnd, atomic_and) __SCOPES(T, atomicOr, atomic_or) __SCOPES(T, atomicXor, atomic_xor)
__OF_32_BITS(int) __OF_32_BITS(unsigned) __OF_INTEGER(unsigned long long, atom)
__SCOPES(float, atomicExch, atomic_xchg)

// OpenCL's atomics have at least 32 bits, so this one exchanges the word around its place.
unsigned short atomicCAS(unsigned short *place, unsigned short expected, unsigned short value) {
    unsigned is_high = (size_t)place / 2 % 2, shift = 16 * is_high, others = 0xffff0000 >> shift;
    for (unsigned seen = (unsigned)expected << shift;;) {
        unsigned found = atomicCAS((unsigned *)(place - is_high), seen, (seen & others) | (unsigned)value << shift);
        if (found == seen || (unsigned short)(found >> shift) != expected) return found >> shift;
        seen = found;
    }
}

float __ptx_add(float *, float) __opencl__("__unitcp_add_float");
double __ptx_add(double *, double) __opencl__("__unitcp_add_double");

// In global memory, the GPU's atomic addition takes a subnormal `float` for zero.
bool __is_global(float *) __opencl__("__unitcp_is_global");
float __flushed(float *place, float x) { return __is_global(place) && fabs(x) < FLT_MIN ? copysign(0.0f, x) : x; }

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
__BY_RETRYING(float, unsigned, atomicAdd, __flushed(place, __flushed(place, old) + __flushed(place, value)))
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

unsigned __local_memory() __opencl__("CLK_LOCAL_MEM_FENCE");
unsigned __global_memory() __opencl__("CLK_GLOBAL_MEM_FENCE");
void __fence(unsigned) __opencl__("mem_fence");
void __threadfence_block() { __fence(__local_memory() | __global_memory()); }

// `mem_fence` only orders what the same block sees, except in OpenCL 1.2, which has no other fence.
int __total_order() __opencl__("memory_order_seq_cst");
int __device_scope() __opencl__("memory_scope_device");
void __scoped_fence(unsigned, int, int) __opencl__("atomic_work_item_fence");
void __threadfence() {
    if constexpr (__has_ptx) asm volatile("membar.gl;" ::: "memory");
    else if constexpr (__has_device_fences) __scoped_fence(__local_memory() | __global_memory(), __total_order(), __device_scope());
    else __threadfence_block();
}

void __threadfence_system() {
    if constexpr (__has_ptx) asm volatile("membar.sys;" ::: "memory");
    else __threadfence();
}

// CUDA allows any time from none up to twice that asked for.
void __nanosleep(unsigned nanoseconds) {
    if constexpr (__has_warps) asm volatile("nanosleep.u32 %0;" :: "r"(nanoseconds));
}
