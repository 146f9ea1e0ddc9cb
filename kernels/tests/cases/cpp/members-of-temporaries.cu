// expect: 3 10 5
// golden: cpu
#include <utility>
struct Row { int cells[4], count; };
__device__ Row counting() { return { { 1, 2, 3, 4 }, 4 }; }
__global__ void k(int *out) {
  out[0] = counting().cells[out[63] + 2];
  for (int cell : counting().cells) out[1] += cell;
  Row row = counting();
  int &&count = std::move(row).count;
  count = 5;
  out[2] = row.count;
}
