// What the threads of a block or a warp do together. Each function is PTX on a device that has warps. On any other it
// is a primitive, or is made of those of `__cuda_lockstep.h`.
int __syncthreads_count(int predicate) {
    int count;
    if constexpr (__has_warps) {
        asm volatile("{ .reg .pred own; setp.ne.s32 own, %1, 0; bar.red.popc.u32 %0, 0, own; }" : "=r"(count) : "r"(predicate) : "memory");
    } else {
        count = __count(predicate);
    }
    return count;
}

int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }
int __syncthreads_and(int predicate) { return __syncthreads_count(!predicate) == 0; }

void __syncwarp(unsigned mask = 0xffffffff) __primitive__(WarpBarrier) { asm volatile("bar.warp.sync %0;" :: "r"(mask) : "memory"); }

// Waits for these lanes, or with none for the block. All threads of a group choose alike.
void __sync_group(unsigned lanes) {
    if (lanes) __syncwarp(lanes);
    else __syncthreads();
}

unsigned __activemask() {
    unsigned mask;
    if constexpr (__has_warps) asm volatile("activemask.b32 %0;" : "=r"(mask));
    else mask = __poll(~0u, 1u << __lane(), __OR);
    return mask;
}

// The mask of a warp function that takes none.
unsigned __lanes_here() __primitive__(LanesHere) { return __activemask(); }

unsigned __ballot_sync(unsigned mask, int predicate) {
    unsigned votes;
    if constexpr (__has_warps) {
        asm volatile("{ .reg .pred vote; setp.ne.s32 vote, %1, 0; vote.sync.ballot.b32 %0, vote, %2; }" : "=r"(votes) : "r"(predicate), "r"(mask));
    } else {
        votes = __exchange(mask, (unsigned)(predicate != 0) << __lane(), __OR);
    }
    return votes;
}

int __any_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
int __all_sync(unsigned mask, int predicate) { return __ballot_sync(mask, !predicate) == 0; }
int __uni_sync(unsigned mask, int predicate) { return __all_sync(mask, predicate) | __all_sync(mask, !predicate); }
unsigned __ballot(int predicate) { return __ballot_sync(__lanes_here(), predicate); }
int __any(int predicate) { return __any_sync(__lanes_here(), predicate); }
int __all(int predicate) { return __all_sync(__lanes_here(), predicate); }

// The lane that each shuffle reads. A warp is cut into segments of `width` lanes, and a lane that would read from
// beyond its own keeps its value. Only `bfly` may read from an earlier one.
unsigned __first_of_segment(int width) { return __lane() & (32 - width); }
unsigned __up_to_segment(unsigned source, int width) { return source <= (__lane() | (width - 1) & 31) ? source : __lane(); }
unsigned __source_idx(unsigned lane, int width) { return __first_of_segment(width) | (lane & 31 & (width - 1)); }
unsigned __source_up(unsigned delta, int width) { return __lane() >= __first_of_segment(width) + delta % 32 ? __lane() - delta % 32 : __lane(); }
unsigned __source_down(unsigned delta, int width) { return __up_to_segment(__lane() + delta % 32, width); }
unsigned __source_bfly(unsigned lanes, int width) { return __up_to_segment(__lane() ^ lanes % 32, width); }

// PTX moves 32 bits. Its third operand has the mask of a segment, and the last lane of one.
#define __SHUFFLE(name, Lane, mode, last) \
    int name##_sync(unsigned mask, int value, Lane lane, int width = 32) { \
        if constexpr (__has_warps) { \
            asm volatile("shfl.sync." #mode ".b32 %0, %1, %2, %3, %4;" : "=r"(value) : "r"(value), "r"(lane), "r"((32 - width) << 8 | last), "r"(mask)); \
        } else { \
            value = __shuffle(mask, value, __source_##mode(lane, width) % 32); \
        } \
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
    template <class T> auto name(T value, Lane lane, int width = 32) { return name##_sync(__lanes_here(), value, lane, width); }
#define __SHUFFLE_AS(name, Lane, T, result) T name##_sync(unsigned mask, T value, Lane lane, int width = 32) { return result; }
__SHUFFLE(__shfl, int, idx, 31)
__SHUFFLE(__shfl_up, unsigned, up, 0)
__SHUFFLE(__shfl_down, unsigned, down, 31)
__SHUFFLE(__shfl_xor, int, bfly, 31)
#undef __SHUFFLE
#undef __SHUFFLE_AS

unsigned __match_any_sync(unsigned mask, unsigned value) {
    unsigned lanes;
    if constexpr (__has_warps) {
        asm volatile("match.any.sync.b32 %0, %1, %2;" : "=r"(lanes) : "r"(value), "r"(mask));
    } else {
        // A lane that has left would seem to have the value 0.
        lanes = __exchange(mask, value, __EQUAL_LANES) & __ballot_sync(mask, 1);
    }
    return lanes;
}

#define __MATCH(T, lanes) \
    unsigned __match_any_sync(unsigned mask, T value) { return lanes; } \
    __MATCH_ALL(T)
#define __MATCH_ALL(T) \
    unsigned __match_all_sync(unsigned mask, T value, int *are_equal) { \
        unsigned present = __ballot_sync(mask, 1); \
        *are_equal = __match_any_sync(mask, value) == present; \
        return *are_equal ? present : 0; \
    }
__MATCH_ALL(unsigned)
__MATCH(int, __match_any_sync(mask, (unsigned)value))
__MATCH(float, __match_any_sync(mask, __float_as_uint(value)))
__MATCH(unsigned long long, __match_any_sync(mask, (unsigned)(value >> 32)) & __match_any_sync(mask, (unsigned)value))
__MATCH(long long, __match_any_sync(mask, (unsigned long long)value))
__MATCH(unsigned long, __match_any_sync(mask, (unsigned long long)value))
__MATCH(long, __match_any_sync(mask, (unsigned long long)value))
__MATCH(double, __match_any_sync(mask, __double_as_longlong(value)))
#undef __MATCH
#undef __MATCH_ALL

// An exchange takes a missing lane for 0. Flipping some bits first makes that the operation's neutral value, and turns
// the order of the type into that of `unsigned`, or its reverse.
#define __REDUCE(name, T, instruction, operation, flipped) \
    T name(unsigned mask, T value) { \
        if constexpr (__has_warps) asm volatile("redux.sync." instruction " %0, %1, %2;" : "=r"(value) : "r"(value), "r"(mask)); \
        else value = __exchange(mask, value ^ flipped, operation) ^ flipped; \
        return value; \
    }
__REDUCE(__reduce_add_sync, unsigned, "add.u32", __SUM, 0)
__REDUCE(__reduce_add_sync, int, "add.s32", __SUM, 0)
__REDUCE(__reduce_max_sync, unsigned, "max.u32", __MOST, 0)
__REDUCE(__reduce_max_sync, int, "max.s32", __MOST, 0x80000000)
__REDUCE(__reduce_min_sync, unsigned, "min.u32", __MOST, 0xffffffff)
__REDUCE(__reduce_min_sync, int, "min.s32", __MOST, 0x7fffffff)
__REDUCE(__reduce_and_sync, unsigned, "and.b32", __OR, 0xffffffff)
__REDUCE(__reduce_or_sync, unsigned, "or.b32", __OR, 0)
__REDUCE(__reduce_xor_sync, unsigned, "xor.b32", __XOR, 0)
#undef __REDUCE
