// How the threads of a block wait for each other and exchange values, on a device that has no warps.
unsigned __thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
unsigned __thread_count() { return blockDim.x * blockDim.y * blockDim.z; }
unsigned __lane() { return __thread_rank() % 32; }

// What an exchange makes of the values of its lanes. An operation below these takes the value of that one lane.
enum { __SUM = 32, __OR, __XOR, __MOST, __EQUAL_LANES };

void __syncthreads() __primitive__(Barrier);
int __count(bool predicate) __primitive__(Count);
// These three give a lane what the others pass. The first two wait for the lanes of the mask: one takes the value of a single
// lane, and the other combines all. The third combines those of the lanes that happen to be there.
unsigned __shuffle(unsigned mask, unsigned value, unsigned source) __primitive__(Shuffle);
unsigned __exchange(unsigned mask, unsigned value, unsigned operation) __primitive__(Exchange);
unsigned __poll(unsigned mask, unsigned value, unsigned operation) __primitive__(Poll);

// The lock-step pass replaces those primitives with the functions below. Every thread of the block calls each of them,
// active or not, and each has one barrier. That is enough because calls in a row use different memory: before any is
// used again, another barrier has shown that all threads have read it.
__shared__ unsigned __posted[2][(__most_threads + 31) / 32 * 32];
__shared__ int __counters[3];
__per_thread__ unsigned __exchange_turn, __counter_turn;

// A lane that is not active gives 0.
void __post(unsigned value, bool is_active) {
    __exchange_turn ^= 1;
    __posted[__exchange_turn][__thread_rank()] = is_active ? value : 0;
    __syncthreads();
}

// The lanes that a short last warp lacks never post, so their words are cleared once.
void __clear_missing_lanes() {
    if (__thread_rank() != 0) return;
    for (unsigned rank = __thread_count(); rank % 32; rank++) __posted[0][rank] = __posted[1][rank] = 0;
}

// Nothing branches after the barrier, since PoCL would need another for that.
unsigned __shuffle_among_all(unsigned mask, unsigned value, unsigned source, bool is_active) {
    unsigned rank = (__thread_rank() & ~31u) + source;
    __post(value, is_active);
    return __posted[__exchange_turn][rank];
}

unsigned __exchange_among_all(unsigned mask, unsigned value, unsigned operation, bool is_active) {
    __post(value, is_active);
    unsigned first = __thread_rank() & ~31u;
    if (operation < __SUM) return __posted[__exchange_turn][first + operation];
    unsigned result = 0, lanes = is_active ? 32 : 0;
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

// What a parked thread waits for. One that spins on a lock or a flag only waits for the next meeting.
enum { __FOR_BLOCK, __FOR_LANES_OF_MASK, __FOR_LANES_BEHIND, __FOR_NEXT_MEETING };

// A lane that spins may be waiting for those ahead of it, so they wait for it only this many times.
enum { __PATIENCE = 4 };
__per_thread__ unsigned __spins_seen;

// Where the threads that are parked meet. Places are numbered in the order of the text. The result is that of the
// thread's collective, or -1 if it must wait for a later meeting.
long long __meet(unsigned wait, unsigned place, unsigned mask, unsigned value, unsigned operation) {
    bool is_for_lanes = wait != __FOR_BLOCK, is_ahead = wait == __FOR_LANES_BEHIND;
    unsigned waiting = __poll(~0u, (unsigned)is_for_lanes << __lane(), __OR);
    unsigned alike = __poll(~0u, mask, __EQUAL_LANES);
    // A lane that waits with another mask is still on its way here.
    bool can_move = is_for_lanes && !(mask & waiting & ~alike);
    // It is ~0u if no lane can move.
    unsigned hindmost_place = ~__poll(~0u, can_move ? ~place : 0, __MOST);
    // One poll asks two questions of the warp, with a bit for each.
    unsigned answers = __poll(~0u, (wait == __FOR_NEXT_MEETING) | (__spins_seen >= __PATIENCE) << 1, __OR);
    bool is_any_spinning = answers & 1, is_any_impatient = answers & 2;
    bool is_held = is_ahead && place != hindmost_place && !is_any_impatient;
    __spins_seen = is_held ? __spins_seen + is_any_spinning : 0;
    bool is_any_for_lanes = __count(is_for_lanes) != 0;
    int total = __count(!is_for_lanes && value);
    if (!is_for_lanes) return is_any_for_lanes ? -1 : total;
    // If no lane can move, the masks do not agree. A GPU could hang then, and here all go on.
    if (is_held || (!can_move && hindmost_place != ~0u)) return -1;
    return __exchange(mask, value, operation);
}
