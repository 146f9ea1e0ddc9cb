#include "gases.h"

kernel void heat_capacities(global const float *kelvins, global float *out) {
  size_t i = get_global_id(0);
  out[i] = heat_capacity(most_of_air(), kelvins[i]);
}
