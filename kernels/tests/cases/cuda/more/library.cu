struct Counter { int n; __device__ int next(); };
__device__ int start = 5;
__device__ int Counter::next() { return ++n; }
template <class T> __device__ int times(T v, int by) { return v * by; }
__device__ int scale(int v) { return times(v, 10); }
__device__ int scale(float v) { return times(v, 20); }
__device__ int unreached() { return [] { return 1; }(); }
