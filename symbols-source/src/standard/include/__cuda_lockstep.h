// How the threads of a block wait for each other and exchange values, on a device that has no warps.
unsigned __thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
unsigned __thread_count() { return blockDim.x * blockDim.y * blockDim.z; }
unsigned __lane() { return __thread_rank() % 32; }

// What an exchange makes of the values of its lanes. An operation below these takes the value of that one lane.
enum { __SUM = 32, __OR, __XOR, __MOST, __EQUAL_LANES };

void __syncthreads() __primitive__(Barrier);
int __count(bool predicate) __primitive__(Count);
void __wait_for_lanes(unsigned mask) __primitive__(WarpBarrier);
unsigned __exchange(unsigned mask, unsigned value, unsigned operation) __primitive__(Exchange);
unsigned __poll(unsigned mask, unsigned value, unsigned operation) __primitive__(Poll);

// The lock-step pass replaces those primitives with the functions below. Every thread of the block calls each of them,
// active or not, and each has one barrier. That is enough because calls in a row use different memory: before any is
// used again, another barrier has shown that all threads have read it.
__shared__ unsigned __posted[2][__most_threads];
__shared__ int __counters[3];
__per_thread__ unsigned __exchange_turn, __counter_turn;

// A lane that is not active, or does not exist, gives 0.
unsigned __exchange_among_all(unsigned mask, unsigned value, unsigned operation, bool is_active) {
    __exchange_turn ^= 1;
    __posted[__exchange_turn][__thread_rank()] = is_active ? value : 0;
    __syncthreads();
    unsigned first = __thread_rank() & ~31u;
    if (operation < __SUM) {
        // A driver that knows the block's size can drop this test, which would keep it from using vectors.
        bool exists = __thread_count() % 32 == 0 || first + operation < __thread_count();
        return exists ? __posted[__exchange_turn][first + operation] : 0;
    }
    unsigned result = 0, lanes = is_active ? min(32u, __thread_count() - first) : 0;
    for (unsigned lane = 0; lane < lanes; lane++) {
        unsigned other = __posted[__exchange_turn][first + lane];
        if (operation == __EQUAL_LANES) other = (unsigned)(other == value) << lane;
        if (!(mask >> lane & 1)) other = 0;
        result = operation == __SUM ? result + other : operation == __XOR ? result ^ other : operation == __MOST ? max(result, other) : result | other;
    }
    return result;
}

void __clear_counters() {
    if (__thread_rank() == 0) __counters[0] = 0;
    __syncthreads();
}

// Waits until all threads have added to the current counter, and returns it. Meanwhile the next is cleared.
int __read_counter() {
    unsigned current = __counter_turn;
    __counter_turn = current == 2 ? 0 : current + 1;
    if (__thread_rank() == 0) __counters[__counter_turn] = 0;
    __syncthreads();
    return __counters[current];
}

int __count_among_all(bool predicate, bool is_active) {
    if (predicate && is_active) atomicAdd(&__counters[__counter_turn], 1);
    return __read_counter();
}

bool __any_among_all(bool predicate) {
    if (predicate) __counters[__counter_turn] = 1;
    return __read_counter() != 0;
}

// Where the threads that are parked meet. Each waits for the block or for some lanes. The result is that of its
// collective, or -1 if it must wait for a later meeting.
long long __meet(bool is_for_lanes, unsigned mask, unsigned value, unsigned operation) {
    unsigned waiting = __poll(~0u, (unsigned)is_for_lanes << __lane(), __OR);
    unsigned alike = __poll(~0u, mask, __EQUAL_LANES);
    // A lane that waits with another mask is still on its way here.
    bool is_ready = is_for_lanes && !(mask & waiting & ~alike);
    bool is_any_ready = __count(is_ready) != 0;
    bool is_any_for_lanes = __count(is_for_lanes) != 0;
    int total = __count(!is_for_lanes && value);
    if (!is_for_lanes) return is_any_for_lanes ? -1 : total;
    // If none is ready, the masks do not agree. A GPU could hang then, and here all go on.
    if (!is_ready && is_any_ready) return -1;
    return __exchange(mask, value, operation);
}
