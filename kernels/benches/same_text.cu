// Kernels that both nvcc and this library compile, for benches/cuda.rs and benches/checks.rs. Each takes the same
// arguments, and leaves its result in the first CHECKED elements of `out`.

constexpr int THREADS = 256, CHECKED = 256, BODIES = 256, TILE = 16;

__global__ void fill(float *in, float *out, int n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    in[i] = (i * 2654435761u >> 24) / 256.0f;
    out[i] = 0;
}

__global__ void reduce(const float *__restrict__ in, float *out, int n) {
    __shared__ float partial[THREADS];
    partial[threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
    for (unsigned half = THREADS / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0) out[blockIdx.x] = partial[0];
}

__global__ void histogram(const float *__restrict__ in, float *out, int n) {
    __shared__ float bins[THREADS];
    bins[threadIdx.x] = 0;
    __syncthreads();
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&bins[int(in[i] * THREADS)], 1.0f);
    __syncthreads();
    atomicAdd(&out[blockIdx.x % 64 * THREADS + threadIdx.x], bins[threadIdx.x]);
}

__device__ float3 operator-(float3 a, float3 b) { return make_float3(a.x - b.x, a.y - b.y, a.z - b.z); }
__device__ float3 operator*(float3 a, float s) { return make_float3(a.x * s, a.y * s, a.z * s); }
__device__ void operator+=(float3 &a, const float3 &b) { a.x += b.x; a.y += b.y; a.z += b.z; }
__device__ float dot(const float3 &a, const float3 &b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

__global__ void attract(const float *__restrict__ in, float *out, int n) {
    const float3 *bodies = reinterpret_cast<const float3 *>(in);
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    float3 own = bodies[i / 4], pull = {};
    for (int other = 0; other < BODIES; other++) {
        float3 apart = bodies[other] - own;
        float near = rsqrtf(dot(apart, apart) + 0.01f);
        pull += apart * (near * near * near);
    }
    out[i] = dot(pull, pull);
}

template <int N> struct Polynomial {
    float terms[N];
    __device__ explicit Polynomial(float x) { for (int i = 0; i < N; i++) terms[i] = x / (i + 1); }
    __device__ float operator()(float x) const {
        float sum = 0;
#pragma unroll
        for (float term : terms) sum = sum * x + term;
        return sum;
    }
};

__global__ void evaluate(const float *__restrict__ in, float *out, int n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    Polynomial<16> polynomial(in[i]);
    out[i] = polynomial(0.5f) + sqrtf(polynomial(expf(-in[i])));
}

// Multiplies a tall matrix by its own first 256 rows. Both have 256 columns.
__global__ void multiply(const float *__restrict__ in, float *out, int n) {
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    int x = threadIdx.x % TILE, y = threadIdx.x / TILE;
    int row = blockIdx.x / TILE * TILE + y, column = blockIdx.x % TILE * TILE + x;
    float sum = 0;
    for (int start = 0; start < 256; start += TILE) {
        left[y][x] = in[row * 256 + start + x];
        right[y][x] = in[(start + y) * 256 + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    out[row * 256 + column] = sum;
}

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <numeric>

// The benchmark defines KERNELS. This takes the number of elements and of launches. It prints each kernel's
// nanoseconds a launch, and the sum of its result.
int main(int, char **arguments) {
    int n = atoi(arguments[1]), launches = atoi(arguments[2]);
    float *in, *out, result[CHECKED];
    if (cudaMalloc(&in, n * sizeof(float)) || cudaMalloc(&out, n * sizeof(float))) return 1;
    auto measure = [&](auto kernel) {
        fill<<<n / THREADS, THREADS>>>(in, out, n);
        kernel<<<n / THREADS, THREADS>>>(in, out, n);
        cudaMemcpy(result, out, sizeof result, cudaMemcpyDeviceToHost);
        auto start = std::chrono::steady_clock::now();
        for (int launch = 0; launch < launches; launch++) kernel<<<n / THREADS, THREADS>>>(in, out, n);
        if (cudaDeviceSynchronize()) exit(1);
        std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
        printf("%f %f\n", time.count() / launches, std::accumulate(result, result + CHECKED, 0.0));
    };
    [&](auto... kernels) { (measure(kernels), ...); }(KERNELS);
}
