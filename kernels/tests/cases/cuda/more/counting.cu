#include "counters.h"
__device__ int count_elsewhere(int index) {
  next(), next_of<int>(), Tally::next(), next_here(), next_of<Own>();
  return primes()[index];
}
