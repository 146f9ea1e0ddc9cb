// expect: 4 1 4 1 2 1 3 1 11
struct Ray { float3 o, d; float t; };
__device__ float march(Ray r, int n) { for (int i = 0; i < n; i++) { r.o.x += r.d.x; r.t += 1; } return r.o.x; }
__device__ float3 scale(float3 v, float s) { v.x *= s; v.y *= s; v.z *= s; return v; }
__device__ float3 operator+(float3 a, float3 b) { a.x += b.x; a.y += b.y; a.z += b.z; return a; }
struct C { int re, im; __device__ C &operator+=(const C &o) { re += o.re; im += o.im; return *this; } };
__device__ C operator+(C a, const C &b) { a += b; return a; }
__global__ void k(int *out) { int z = out[20]; Ray r = {{1,2,3},{1,0,0},0}; out[0] = march(r, 3 + z); out[1] = r.o.x; out[2] = march(r, 3 + z);
 float3 v = make_float3(1 + z, 2, 3); float3 w = scale(v, 2); out[3] = v.x; out[4] = w.x; float3 u = v + w; out[5] = v.x; out[6] = u.x; C a = {1 + z, 2}, b = {10, 20}; C c = a + b; out[7] = a.re; out[8] = c.re; }
