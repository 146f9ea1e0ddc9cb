// Sobol's sequence, in CUDA. examples/quasirandom.rs finds the symbols and the template's instantiation by name.

constexpr int MOST_DIMENSIONS = 3;

__constant__ unsigned directions[MOST_DIMENSIONS][32];
// How many points are within the unit ball.
__device__ unsigned inside;

// A coordinate of the nth point, in units of 2^-32. Each bit of n's Gray code brings in one direction number.
__device__ unsigned sobol(unsigned n, const unsigned (&numbers)[32]) {
    unsigned coordinate = 0;
    for (unsigned gray = n ^ n >> 1, bit = 0; gray; gray >>= 1, bit++)
        if (gray & 1) coordinate ^= numbers[bit];
    return coordinate;
}

template <int DIMENSIONS> __global__ void generate(unsigned *coordinates, unsigned count) {
    static_assert(DIMENSIONS <= MOST_DIMENSIONS, "there are no direction numbers for more");
    unsigned n = blockIdx.x * blockDim.x + threadIdx.x, squares = 0;
    if (n >= count) return;
    for (int dimension = 0; dimension < DIMENSIONS; dimension++) {
        unsigned coordinate = sobol(n, directions[dimension]);
        coordinates[dimension * count + n] = coordinate;
        squares += (coordinate >> 17) * (coordinate >> 17);
    }
    if (squares < 1u << 30) atomicAdd(&inside, 1);
}

// What a CUDA program would launch it with. Here, host code is skipped.
void launch(unsigned *coordinates, unsigned count) { generate<3><<<(count + 63) / 64, 64>>>(coordinates, count); }
