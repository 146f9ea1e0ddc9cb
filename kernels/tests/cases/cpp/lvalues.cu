// expect: 21 110 2 107 107 66 22 214
// golden: cpu
struct P { int a, b[2]; };
__device__ int &pick(int &a, int &b, bool first) { return first ? a : b; }
__device__ void bump(int &v) { v += 100; }
__device__ int read(const int &v) { return v; }
__device__ int sum(const int (&row)[3]) { return row[0] + row[1] + row[2]; }
__device__ void advance(int *&p) { p++; }
__global__ void k(int *out) {
  int x = out[63] + 1, y = 2, i = 0, row[3] = { 1, 2, 3 };
  pick(x, y, x > y) = 9;
  (x > y ? x : y) += 1;
  ++++x;
  (x = 20) += 1;
  bump(++row[i++]);
  bump((i++, y));
  P p = { 1, 2, 3 }, q = {};
  (x ? p : q).b[1] = 7;
  bump((x ? q : p).a);
  const int &lasting = x + 1;
  x = x ? x : y = 5;
  out[0] = x; out[1] = y; out[2] = i; out[3] = sum(row); out[4] = p.b[1] + q.a; out[5] = read(2.9f) + read(x * 2) + lasting;
  int *cursor = out + 5;
  advance(cursor);
  *cursor = - -x - -1;
  for (int &each : row) each *= 2;
  for (auto each : row) out[7] += each;
}
