// expect: 0 1 1 2 7
// golden: cpu
struct Pair { int x, y; };
struct Total {
  int sum;
  __device__ Total &operator=(int value) { sum = value; return *this; }
};
__device__ void operator+=(Total &total, const int &value) { total.sum += value; }
__device__ int next(int &count) { return ++count; }
__device__ Pair both(int value) { return { value, value }; }
__global__ void k(int *out) {
  Pair pairs[2] = {};
  Total totals[2] = {};
  int count = out[63];
  pairs[count] = both(next(count));
  out[0] = pairs[0].x;
  out[1] = pairs[1].x;
  count = 0;
  totals[count] = next(count);
  out[2] = totals[1].sum;
  count = 0;
  totals[count] += next(count);
  out[3] = totals[1].sum;
  (pairs[count--] = both(6)).y++;
  out[4] = pairs[1].y;
}
