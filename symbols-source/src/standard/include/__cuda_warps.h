// What the threads of one warp do together. Only NVIDIA's driver has warps.
__needs_ptx__ void __syncwarp(unsigned mask = 0xffffffff) { asm volatile("bar.warp.sync %0;" :: "r"(mask) : "memory"); }

__needs_ptx__ unsigned __activemask() {
    unsigned mask;
    asm volatile("activemask.b32 %0;" : "=r"(mask));
    return mask;
}

__needs_ptx__ unsigned __ballot_sync(unsigned mask, int predicate) {
    unsigned votes;
    asm volatile("{ .reg .pred vote; setp.ne.s32 vote, %1, 0; vote.sync.ballot.b32 %0, vote, %2; }" : "=r"(votes) : "r"(predicate), "r"(mask));
    return votes;
}

__needs_ptx__ int __any_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
__needs_ptx__ int __all_sync(unsigned mask, int predicate) { return __ballot_sync(mask, !predicate) == 0; }
__needs_ptx__ int __uni_sync(unsigned mask, int predicate) { return __all_sync(mask, predicate) | __all_sync(mask, !predicate); }
__needs_ptx__ unsigned __ballot(int predicate) { return __ballot_sync(__activemask(), predicate); }
__needs_ptx__ int __any(int predicate) { return __any_sync(__activemask(), predicate); }
__needs_ptx__ int __all(int predicate) { return __all_sync(__activemask(), predicate); }

// PTX moves 32 bits. Its third operand has the mask of a segment, and the last lane of one.
#define __SHUFFLE(name, Lane, mode, last) \
    __needs_ptx__ int name##_sync(unsigned mask, int value, Lane lane, int width = 32) { \
        asm volatile("shfl.sync." #mode ".b32 %0, %1, %2, %3, %4;" : "=r"(value) : "r"(value), "r"(lane), "r"((32 - width) << 8 | last), "r"(mask)); \
        return value; \
    } \
    __SHUFFLE_AS(name, Lane, unsigned, name##_sync(mask, (int)value, lane, width)) \
    __SHUFFLE_AS(name, Lane, float, __int_as_float(name##_sync(mask, __float_as_int(value), lane, width))) \
    __SHUFFLE_AS(name, Lane, unsigned long long, \
        (unsigned long long)name##_sync(mask, (unsigned)(value >> 32), lane, width) << 32 | name##_sync(mask, (unsigned)value, lane, width)) \
    __SHUFFLE_AS(name, Lane, long long, name##_sync(mask, (unsigned long long)value, lane, width)) \
    __SHUFFLE_AS(name, Lane, unsigned long, name##_sync(mask, (unsigned long long)value, lane, width)) \
    __SHUFFLE_AS(name, Lane, long, name##_sync(mask, (unsigned long long)value, lane, width)) \
    __SHUFFLE_AS(name, Lane, double, __longlong_as_double(name##_sync(mask, __double_as_longlong(value), lane, width))) \
    template <class T> __needs_ptx__ auto name(T value, Lane lane, int width = 32) { return name##_sync(__activemask(), value, lane, width); }
#define __SHUFFLE_AS(name, Lane, T, result) \
    __needs_ptx__ T name##_sync(unsigned mask, T value, Lane lane, int width = 32) { return result; }
__SHUFFLE(__shfl, int, idx, 31)
__SHUFFLE(__shfl_up, unsigned, up, 0)
__SHUFFLE(__shfl_down, unsigned, down, 31)
__SHUFFLE(__shfl_xor, int, bfly, 31)
#undef __SHUFFLE
#undef __SHUFFLE_AS
