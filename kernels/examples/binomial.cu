// Prices European calls on a Cox-Ross-Rubinstein tree, in CUDA. examples/binomial.rs defines the symbols, and these
// declarations are checked against its own.

constexpr int STEPS = 128, CAPACITY = 4096;

struct Call {
    float spot, strike, log_up, up_weight, down_weight;

    // What the call pays at expiry, after `ups` of the steps have gone up.
    __device__ float payoff(int ups) const { return fmaxf(spot * expf(log_up * (2 * ups - STEPS)) - strike, 0); }
};

extern __constant__ Call CALLS[CAPACITY];
extern __device__ float PRICES[CAPACITY];

// Each block prices one call, walking the tree back from its leaves.
__global__ void price(unsigned first) {
    // A level is written to one row while the level after it is read from the other.
    __shared__ float rows[2][STEPS + 1];
    const unsigned index = first + blockIdx.x;
    const Call call = CALLS[index];

    for (int node = threadIdx.x; node <= STEPS; node += blockDim.x) rows[STEPS % 2][node] = call.payoff(node);
    for (int level = STEPS - 1; level >= 0; level--) {
        __syncthreads();
        const auto &later = rows[(level + 1) % 2];
        for (int node = threadIdx.x; node <= level; node += blockDim.x)
            rows[level % 2][node] = call.up_weight * later[node + 1] + call.down_weight * later[node];
    }
    if (threadIdx.x == 0) PRICES[index] = rows[0][0];
}
