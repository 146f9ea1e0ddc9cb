// `s` goes between the threads of a block, `w` between some lanes, and `v` between all lanes that are in step.
__shared__ unsigned s[256], w[256], v[256];

#define THREADS (blockDim.x * blockDim.y * blockDim.z)
#define T ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)
#define LANE (T % 32)
#define WARP (T / 32)
#define START \
    unsigned a = T * 2654435761u + blockIdx.x, b = T, c = u, m = __ballot_sync(~0u, 1); \
    for (unsigned i = T; i < 256; i += THREADS) s[i] = w[i] = v[i] = i; \
    __syncthreads()
#define FINISH { out[1 + blockIdx.x * THREADS + T] = (a * 31 + b) * 31 + c + (m & 0); return; }

// Only the lock-step pass promises that lanes which have diverged run in step again. For a GPU that would be a race.
#ifdef IS_IN_LOCKSTEP
#define IN_STEP(place, operator, value) place operator value
#else
#define IN_STEP(place, operator, value) { unsigned got = value; __syncwarp(~0u); place operator got; __syncwarp(~0u); }
#endif

__device__ inline unsigned trade(unsigned value, unsigned other) {
    s[T] = value;
    __syncthreads();
    value = s[other % THREADS];
    __syncthreads();
    return value;
}

struct Traded {
    unsigned value;
    __device__ Traded(unsigned given, unsigned other) : value(trade(given, other)) { value += __syncthreads_count(given & 1); }
};

// A shuffle's value counts only if the lane that it comes from is there.
__device__ inline unsigned if_there(unsigned m, unsigned lane, unsigned value) { return __ballot_sync(m, 1) >> lane & 1 ? value : 1; }
