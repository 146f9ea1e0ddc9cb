// CUB's reductions and scans within a warp and within a block.
//
// A warp takes five steps of shuffles, whose distances double (Hillis and Steele, 1986). A block does that in each warp, and
// then combines the warps' totals through shared memory. Every choice of algorithm gets this one. The earlier operand is
// always on the left, so an operation need not be commutative.
#pragma once
#include <parts/functional.h>
#include <parts/lanes.h>
#include <parts/traits.h>
namespace cub {

enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

struct NullType {};

template <class K, class V> struct KeyValuePair {
    typedef K Key;
    typedef V Value;
    K key;
    V value;
    KeyValuePair() = default;
    KeyValuePair(K key, V value) : key(key), value(value) {}
    bool operator==(KeyValuePair other) const { return key == other.key && value == other.value; }
    bool operator!=(KeyValuePair other) const { return !(*this == other); }
};

typedef std::plus<> Sum;
typedef std::minus<> Difference;
typedef std::divides<> Division;
typedef std::equal_to<> Equality;
typedef std::not_equal_to<> Inequality;
typedef cuda::maximum<> Max;
typedef cuda::minimum<> Min;

// Of equal values, the one with the lower key wins.
#define __BY_VALUE(name, beats) \
    struct name { \
        template <class K, class V> KeyValuePair<K, V> operator()(KeyValuePair<K, V> a, KeyValuePair<K, V> b) const { \
            return b.value beats a.value || (b.value == a.value && b.key < a.key) ? b : a; \
        } \
    };
__BY_VALUE(ArgMax, >) __BY_VALUE(ArgMin, <)
#undef __BY_VALUE

unsigned LaneId() { return __lane(); }

// The `width` lanes that work together, of which the first `count` exist. They are a whole warp's first, unless `width`
// is a power of two.
template <int width> struct __Lanes {
    static constexpr bool is_tiled = (width & (width - 1)) == 0;
    int count;

    static int rank() { return is_tiled ? __lane() % width : __lane(); }

    // A lane that asks for one that does not exist gets its own value.
    template <class T> T from(T value, int source) const {
        unsigned first = __lane() - rank(), mask = 0xffffffff >> (32 - count) << first;
        return __from_lane(mask, value, source >= 0 && source < count ? first + source : __lane());
    }

    // The first lane gets the total of the first `valid`.
    template <class T, class Operation> T reduce(T value, Operation operation, int valid) const {
        for (int distance = 1; distance < width; distance *= 2) {
            T later = from(value, rank() + distance);
            if (rank() + distance < min(valid, count)) value = operation(value, later);
        }
        return value;
    }

    template <class T, class Operation> T scan(T value, Operation operation) const {
        for (int distance = 1; distance < width; distance *= 2) {
            T earlier = from(value, rank() - distance);
            if (rank() >= distance) value = operation(earlier, value);
        }
        return value;
    }

    // A bit for this lane and for each later one whose flag is set.
    unsigned later_flags(bool flag) const { return __ballot_sync(0xffffffff >> (32 - count) << (__lane() - rank()), flag) >> __lane(); }
};

template <class T, int width = 32, int architecture = 0> class WarpReduce {
    static __Lanes<width> lanes() { return { width }; }

    // `ends` has a bit for each lane from this one on that ends a segment.
    template <class Operation> static T up_to_end(T value, unsigned ends, Operation operation) {
        return lanes().reduce(value, operation, ends ? lanes().rank() + __ffs(ends) : width);
    }

public:
    struct TempStorage { char __unused; };
    WarpReduce(TempStorage &) {}

    template <class Operation> T Reduce(T value, Operation operation, int valid = width) { return lanes().reduce(value, operation, valid); }
    template <int count, class Operation> T Reduce(const T (&values)[count], Operation operation) {
        T total = values[0];
        for (int at = 1; at < count; at++) total = operation(total, values[at]);
        return Reduce(total, operation);
    }
    template <class Flag, class Operation> T HeadSegmentedReduce(T value, Flag is_head, Operation operation) {
        return up_to_end(value, lanes().later_flags(is_head) >> 1, operation);
    }
    template <class Flag, class Operation> T TailSegmentedReduce(T value, Flag is_tail, Operation operation) {
        return up_to_end(value, lanes().later_flags(is_tail), operation);
    }

    T Sum(T value, int valid = width) { return Reduce(value, cub::Sum(), valid); }
    T Max(T value, int valid = width) { return Reduce(value, cub::Max(), valid); }
    T Min(T value, int valid = width) { return Reduce(value, cub::Min(), valid); }
    template <int count> T Sum(const T (&values)[count]) { return Reduce(values, cub::Sum()); }
    template <class Flag> T HeadSegmentedSum(T value, Flag is_head) { return HeadSegmentedReduce(value, is_head, cub::Sum()); }
    template <class Flag> T TailSegmentedSum(T value, Flag is_tail) { return TailSegmentedReduce(value, is_tail, cub::Sum()); }
};

template <class T, int width = 32, int architecture = 0> class WarpScan {
    static __Lanes<width> lanes() { return { width }; }

    // What comes before this lane, given what comes up to it.
    template <class Operation> static T before(T inclusive, T initial, Operation operation) {
        T earlier = lanes().from(inclusive, lanes().rank() - 1);
        if (lanes().rank() == 0) return initial;
        return operation(initial, earlier);
    }

public:
    struct TempStorage { char __unused; };
    WarpScan(TempStorage &) {}

    T Broadcast(T value, unsigned lane) { return lanes().from(value, lane); }

    template <class Operation> void InclusiveScan(T value, T &inclusive, Operation operation) { inclusive = lanes().scan(value, operation); }
    template <class Operation> void InclusiveScan(T value, T &inclusive, Operation operation, T &total) {
        inclusive = value = lanes().scan(value, operation);
        total = Broadcast(value, width - 1);
    }
    template <class Operation> void InclusiveScan(T value, T &inclusive, T initial, Operation operation) {
        inclusive = operation(initial, lanes().scan(value, operation));
    }
    template <class Operation> void InclusiveScan(T value, T &inclusive, T initial, Operation operation, T &total) {
        InclusiveScan(value, value, operation, total);
        inclusive = operation(initial, value);
    }

    template <class Operation> void ExclusiveScan(T value, T &exclusive, Operation operation) {
        exclusive = lanes().from(lanes().scan(value, operation), lanes().rank() - 1);
    }
    template <class Operation> void ExclusiveScan(T value, T &exclusive, Operation operation, T &total) {
        InclusiveScan(value, value, operation, total);
        exclusive = lanes().from(value, lanes().rank() - 1);
    }
    template <class Operation> void ExclusiveScan(T value, T &exclusive, T initial, Operation operation) {
        exclusive = before(lanes().scan(value, operation), initial, operation);
    }
    template <class Operation> void ExclusiveScan(T value, T &exclusive, T initial, Operation operation, T &total) {
        InclusiveScan(value, value, operation, total);
        exclusive = before(value, initial, operation);
    }

    template <class Operation> void Scan(T value, T &inclusive, T &exclusive, Operation operation) {
        inclusive = value = lanes().scan(value, operation);
        exclusive = lanes().from(value, lanes().rank() - 1);
    }
    template <class Operation> void Scan(T value, T &inclusive, T &exclusive, T initial, Operation operation) {
        value = lanes().scan(value, operation);
        inclusive = operation(initial, value);
        exclusive = before(value, initial, operation);
    }

    void InclusiveSum(T value, T &inclusive) { InclusiveScan(value, inclusive, Sum()); }
    void InclusiveSum(T value, T &inclusive, T &total) { InclusiveScan(value, inclusive, Sum(), total); }
    void ExclusiveSum(T value, T &exclusive) { ExclusiveScan(value, exclusive, T{}, Sum()); }
    void ExclusiveSum(T value, T &exclusive, T &total) { ExclusiveScan(value, exclusive, T{}, Sum(), total); }
};

// The lanes of this thread's warp, in a block whose last warp may be short.
template <int threads> __Lanes<32> __warp_of_block() { return { threads % 32 ? min(32, threads - (int)(__thread_rank() & ~31)) : 32 }; }

template <class T, int x, BlockReduceAlgorithm algorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int y = 1, int z = 1, int architecture = 0>
class BlockReduce {
    static constexpr int threads = x * y * z, warps = (threads + 31) / 32;

public:
    struct TempStorage { T totals[warps]; };
    BlockReduce(TempStorage &storage) : totals(storage.totals) {}
    BlockReduce() {
        __shared__ TempStorage storage;
        totals = storage.totals;
    }

    // Only the first thread gets the total.
    template <class Operation> T Reduce(T value, Operation operation, int valid = threads) {
        int rank = __thread_rank();
        value = __warp_of_block<threads>().reduce(value, operation, valid - (rank & ~31));
        if (rank % 32 == 0) totals[rank / 32] = value;
        __syncthreads();
        for (int warp = 1; rank == 0 && warp < warps && 32 * warp < valid; warp++) {
            T later = totals[warp];
            value = operation(value, later);
        }
        return value;
    }
    template <int count, class Operation> T Reduce(T (&values)[count], Operation operation) {
        T total = values[0];
        for (int at = 1; at < count; at++) total = operation(total, values[at]);
        return Reduce(total, operation);
    }
    T Sum(T value, int valid = threads) { return Reduce(value, cub::Sum(), valid); }
    template <int count> T Sum(T (&values)[count]) { return Reduce(values, cub::Sum()); }

private:
    T *totals;
};

template <class T, int x, BlockScanAlgorithm algorithm = BLOCK_SCAN_RAKING, int y = 1, int z = 1, int architecture = 0> class BlockScan {
    static constexpr int threads = x * y * z, warps = (threads + 31) / 32;

    // One for each warp, and then the block's prefix.
    T *totals;

    // What comes before a thread. The first has nothing there, until the block is given a prefix.
    struct Before { T value; bool exists; };

    template <class Operation> static T joined(Before before, T value, Operation operation) {
        if (before.exists) value = operation(before.value, value);
        return value;
    }

    template <class Operation> static Before after(T prefix, Before before, Operation operation) {
        if (before.exists) prefix = operation(prefix, before.value);
        return { prefix, true };
    }

    template <class Operation> Before scan(T value, Operation operation, T &total) {
        __Lanes<32> lanes = __warp_of_block<threads>();
        int own_warp = __thread_rank() / 32;
        value = lanes.scan(value, operation);
        if (lanes.rank() == lanes.count - 1) totals[own_warp] = value;
        Before before = { lanes.from(value, lanes.rank() - 1), lanes.rank() > 0 };
        __syncthreads();
        T so_far = totals[0];
        for (int warp = 1; warp < warps; warp++) {
            if (warp == own_warp) before = after(so_far, before, operation);
            T next = totals[warp];
            so_far = operation(so_far, next);
        }
        total = so_far;
        return before;
    }

    // The first warp calls `callback` with the block's total, and its first lane's result is the block's prefix.
    template <class Operation, class Callback> Before scan(T value, Operation operation, Callback &callback) {
        T total = value;
        Before before = scan(value, operation, total);
        if (__thread_rank() < 32) {
            T prefix = callback(total);
            if (__thread_rank() == 0) totals[warps] = prefix;
        }
        __syncthreads();
        return after(totals[warps], before, operation);
    }

    // A thread's input and output are both one value, or both an array. They may be the same.
    template <class Operation> static T folded(T value, Operation) { return value; }
    template <int count, class Operation> static T folded(T (&values)[count], Operation operation) {
        T total = values[0];
        for (int at = 1; at < count; at++) total = operation(total, values[at]);
        return total;
    }

    template <bool is_inclusive, class Operation> static T spread(Before before, T value, T &output, Operation operation) {
        T inclusive = joined(before, value, operation);
        output = is_inclusive ? inclusive : before.value;
        return inclusive;
    }
    template <bool is_inclusive, int count, class Operation> static void spread(Before before, T (&values)[count], T (&output)[count], Operation operation) {
        T so_far = spread<is_inclusive>(before, values[0], output[0], operation);
        for (int at = 1; at < count; at++) {
            T value = values[at], next = operation(so_far, value);
            output[at] = is_inclusive ? next : so_far;
            so_far = next;
        }
    }

public:
    struct TempStorage { T totals[warps + 1]; };
    BlockScan(TempStorage &storage) : totals(storage.totals) {}
    BlockScan() {
        __shared__ TempStorage storage;
        totals = storage.totals;
    }

    // `last` is a variable for the block's total, or a callback.
#define __SCANS(Kind, is_inclusive, head, Input, Output) \
    template <head class Operation, class Last> std::enable_if_t<!std::is_convertible_v<Operation, T>> \
    Kind##Scan(Input, Output, Operation operation, Last &last) { \
        spread<is_inclusive>(scan(folded(input, operation), operation, last), input, output, operation); \
    } \
    template <head class Operation> void Kind##Scan(Input, Output, Operation operation) { \
        T total = folded(input, operation); \
        Kind##Scan(input, output, operation, total); \
    } \
    template <head class Operation> void Kind##Scan(Input, Output, T initial, Operation operation, T &total) { \
        spread<is_inclusive>(after(initial, scan(folded(input, operation), operation, total), operation), input, output, operation); \
    } \
    template <head class Operation> void Kind##Scan(Input, Output, T initial, Operation operation) { \
        T total = initial; \
        Kind##Scan(input, output, initial, operation, total); \
    } \
    template <head class Last> void Kind##Sum(Input, Output, Last &last) { \
        if constexpr (!is_inclusive && std::is_same_v<Last, T>) Kind##Scan(input, output, T{}, Sum(), last); \
        else Kind##Scan(input, output, Sum(), last); \
    } \
    template <head class = void> void Kind##Sum(Input, Output) { \
        T total{}; \
        Kind##Sum(input, output, total); \
    }
#define __COUNT int count,
    __SCANS(Inclusive, true, , T input, T &output) __SCANS(Inclusive, true, __COUNT, T (&input)[count], T (&output)[count])
    __SCANS(Exclusive, false, , T input, T &output) __SCANS(Exclusive, false, __COUNT, T (&input)[count], T (&output)[count])
#undef __COUNT
#undef __SCANS
};

}
