// Sobol's sequence. The symbols are declared here, as in CUDA, and examples/quasirandom.rs finds them by name.

#define DIMENSIONS 3

__constant__ uint directions[DIMENSIONS][32];
// How many points are within the unit ball.
__device__ uint inside;

// A coordinate of the nth point, in units of 2^-32. Each bit of n's Gray code brings in one direction number.
uint sobol(uint n, int dimension) {
    uint coordinate = 0;
    for (uint gray = n ^ n >> 1, bit = 0; gray; gray >>= 1, bit++)
        if (gray & 1) coordinate ^= directions[dimension][bit];
    return coordinate;
}

kernel void generate(global uint *coordinates) {
    uint n = get_global_id(0), squares = 0;
    for (int dimension = 0; dimension < DIMENSIONS; dimension++) {
        uint coordinate = sobol(n, dimension);
        coordinates[dimension * get_global_size(0) + n] = coordinate;
        squares += (coordinate >> 17) * (coordinate >> 17);
    }
    if (squares < 1u << 30) atomic_inc(&inside);
}
