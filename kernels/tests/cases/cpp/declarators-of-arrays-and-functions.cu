// expect: 6 8 4 4 24
__device__ int twice(int x) { return 2 * x; }
__device__ int (*chosen())(int) { return twice; }
__device__ int (&row(int (*rows)[2], int index))[2] { return rows[index]; }
struct Table { __device__ int (*entry() const)(int) { return twice; } };
__global__ void k(int *out) {
  int rows[2][2] = { 1, 2, 3, 4 };
  *out++ = chosen()(3);
  *out++ = Table().entry()(4);
  *out++ = row(rows, 1)[1];
  auto [a, b]{ rows[0] };
  auto [c, d](rows[1]);
  a = c = 0;
  *out++ = rows[0][0] + rows[1][0];
  *out++ = b * 10 + d;
}
