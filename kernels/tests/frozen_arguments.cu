// For tests/calls/frozen_arguments.rs.

struct Matrix {
    int width;
    bool is_negated;
    int *cells;
    __device__ int at(int row, int column) const { return cells[row * width + column]; }
};

// A row's sum, by each block.
template <int FACTOR> __global__ void sum_rows(int *out, const Matrix matrix) {
    __shared__ int sums[8];
    sums[threadIdx.x] = matrix.at(blockIdx.x, threadIdx.x);
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (threadIdx.x == 0) out[blockIdx.x] = (matrix.is_negated ? -FACTOR : FACTOR) * sums[0];
}
