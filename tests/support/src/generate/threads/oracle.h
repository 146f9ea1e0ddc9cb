// Runs a kernel and prints its output: on the GPU with nvcc, and with any other compiler by CUDA's rules on the host.
//
// There each thread is a coroutine. It runs until it waits, and goes on once all that it waits for have come or ended.
#include <cstdio>
#include <cstdlib>
#include <vector>

typedef void (*Kernel)(unsigned *, unsigned);

#ifdef __CUDACC__

static void run(Kernel kernel, unsigned blocks, dim3 block, unsigned argument, std::vector<unsigned> &out) {
    unsigned *on_device;
    size_t bytes = out.size() * sizeof(unsigned);
    cudaMalloc(&on_device, bytes);
    cudaMemset(on_device, 0, bytes);
    kernel<<<blocks, block>>>(on_device, argument);
    if (cudaMemcpy(out.data(), on_device, bytes, cudaMemcpyDeviceToHost) != cudaSuccess) abort();
    cudaFree(on_device);
}

#else

#include <cstring>
#include <ucontext.h>

#define __global__
#define __device__
#define __shared__ static

struct dim3 {
    unsigned x, y, z;
    dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
static dim3 threadIdx, blockIdx, blockDim;

// What the lanes of a meeting have brought to it.
struct Meeting {
    unsigned lanes;
    unsigned long long values[32];
};

enum State { RUNS, WAITS_FOR_BLOCK, WAITS_FOR_LANES, HAS_ENDED };

struct Thread {
    ucontext_t context;
    std::vector<char> stack;
    State state;
    unsigned mask;
    unsigned long long value;
    Meeting meeting;
};

static std::vector<Thread> threads;
static unsigned current;
static ucontext_t scheduler;

static void wait(State state, unsigned mask, unsigned long long value) {
    Thread &own = threads[current];
    own.state = state, own.mask = mask, own.value = value;
    swapcontext(&own.context, &scheduler);
}

static bool release_lanes(unsigned rank) {
    unsigned first = rank / 32 * 32, mask = threads[rank].mask;
    if (!(mask >> rank % 32 & 1)) abort();
    Meeting meeting = {};
    for (unsigned lane = 0; lane < 32 && first + lane < threads.size(); lane++) {
        Thread &other = threads[first + lane];
        if (!(mask >> lane & 1) || other.state == HAS_ENDED) continue;
        if (other.state != WAITS_FOR_LANES || other.mask != mask) return false;
        meeting.lanes |= 1u << lane;
        meeting.values[lane] = other.value;
    }
    for (unsigned lane = 0; lane < 32; lane++) {
        if (meeting.lanes >> lane & 1) threads[first + lane].meeting = meeting, threads[first + lane].state = RUNS;
    }
    return true;
}

// Returns whether any thread can go on.
static bool release() {
    bool has_released = false, waits_for_lanes = false;
    for (unsigned rank = 0; rank < threads.size(); rank++) {
        if (threads[rank].state != WAITS_FOR_LANES) continue;
        waits_for_lanes = true;
        has_released |= release_lanes(rank);
    }
    // The generator has written a deadlock.
    if (waits_for_lanes && !has_released) abort();
    if (has_released) return true;
    unsigned count = 0;
    for (Thread &each : threads) count += each.state == WAITS_FOR_BLOCK && each.value;
    for (Thread &each : threads) {
        if (each.state == WAITS_FOR_BLOCK) each.state = RUNS, each.value = count, has_released = true;
    }
    return has_released;
}

static Kernel running;
static unsigned *running_out, running_argument;

static void thread_main() {
    running(running_out, running_argument);
    threads[current].state = HAS_ENDED;
}

static void run(Kernel kernel, unsigned blocks, dim3 block, unsigned argument, std::vector<unsigned> &out) {
    running = kernel, running_out = out.data(), running_argument = argument, blockDim = block;
    threads.resize(block.x * block.y * block.z);
    for (blockIdx = dim3(0, 0, 0); blockIdx.x < blocks; blockIdx.x++) {
        for (Thread &each : threads) {
            each.stack.resize(1 << 16);
            getcontext(&each.context);
            each.context.uc_stack.ss_sp = each.stack.data(), each.context.uc_stack.ss_size = each.stack.size();
            each.context.uc_link = &scheduler;
            makecontext(&each.context, thread_main, 0);
            each.state = RUNS;
        }
        do {
            for (current = 0; current < threads.size(); current++) {
                threadIdx = dim3(current % block.x, current / block.x % block.y, current / block.x / block.y);
                if (threads[current].state == RUNS) swapcontext(&scheduler, &threads[current].context);
            }
        } while (release());
    }
}

static int __syncthreads_count(int predicate) { return wait(WAITS_FOR_BLOCK, 0, predicate != 0), threads[current].value; }
static int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }
static int __syncthreads_and(int predicate) { return __syncthreads_count(!predicate) == 0; }
static void __syncthreads() { __syncthreads_count(0); }
static unsigned atomicAdd(unsigned *place, unsigned value) { return (*place += value) - value; }
static unsigned __float_as_uint(float value) { unsigned bits; return memcpy(&bits, &value, 4), bits; }

template <class T> static const Meeting &meet(unsigned mask, T value) {
    unsigned long long bits = 0;
    memcpy(&bits, &value, sizeof value);
    wait(WAITS_FOR_LANES, mask, bits);
    return threads[current].meeting;
}

// Folds the values of the lanes that have met.
template <class R, class T, class Fold> static R fold(unsigned mask, T value, R result, Fold next) {
    const Meeting &meeting = meet(mask, value);
    for (unsigned lane = 0; lane < 32; lane++) {
        T other;
        memcpy(&other, &meeting.values[lane], sizeof other);
        if (meeting.lanes >> lane & 1) result = next(result, other, lane);
    }
    return result;
}

static void __syncwarp(unsigned mask) { meet(mask, 0); }
static unsigned __ballot_sync(unsigned mask, int vote) { return fold(mask, vote, 0u, [](unsigned all, int one, unsigned lane) { return all | (one ? 1u << lane : 0); }); }
static int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
static int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
static int __uni_sync(unsigned mask, int vote) { return fold(mask, vote, 1, [&](int all, int one, unsigned) { return all && !one == !vote; }); }

template <class T> static unsigned __match_any_sync(unsigned mask, T value) {
    return fold(mask, value, 0u, [&](unsigned all, T one, unsigned lane) { return all | (one == value ? 1u << lane : 0); });
}

#define REDUCTION(name, start, next) \
    template <class T> static T __reduce_##name##_sync(unsigned mask, T value) { return fold(mask, value, (T)start, [](T all, T one, unsigned) { return next; }); }
REDUCTION(add, 0, all + one) REDUCTION(xor, 0, all ^ one) REDUCTION(and, value, all & one) REDUCTION(or, value, all | one)
REDUCTION(min, value, one < all ? one : all) REDUCTION(max, value, one > all ? one : all)

template <class T> static T shuffle(unsigned mask, T value, int source, bool is_in_segment) {
    memcpy(&value, &meet(mask, value).values[is_in_segment ? source : current % 32], sizeof value);
    return value;
}

#define SHUFFLE(name, source, is_in_segment) \
    template <class T> static T name(unsigned mask, T value, int by, int width) { int lane = current % 32; return shuffle(mask, value, source, is_in_segment); }
SHUFFLE(__shfl_sync, lane / width * width + by % width, true)
SHUFFLE(__shfl_up_sync, lane - by, lane % width >= by)
SHUFFLE(__shfl_down_sync, lane + by, lane % width + by < width)
SHUFFLE(__shfl_xor_sync, lane ^ by, (lane ^ by) / width <= lane / width)

#endif

static void print_output(Kernel kernel, unsigned blocks, dim3 block, unsigned argument, size_t length) {
    std::vector<unsigned> out(length);
    run(kernel, blocks, block, argument, out);
    for (unsigned value : out) printf("%u ", value);
    printf("\n");
}
