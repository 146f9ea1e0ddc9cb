// expect: 5 12 2 1 2 1 1 3
// link: more/counting.cu
#include "more/counters.h"
__device__ int count_elsewhere(int);
__global__ void k(int *out) {
  out[0] = count_elsewhere(2 + out[63]);
  out[1] = next();
  out[2] = next_of<int>();
  out[3] = next_of<float>();
  out[4] = Tally::next();
  out[5] = next_here();
  out[6] = next_of<Own>();
  out[7] = primes()[1 + out[63]];
}
