#include "gases.h"

kernel void heat_capacities(global const float *kelvins, global float *out) {
  size_t i = get_global_id(0);
  char name[] = "nitrogen";
  out[i] = heat_capacity(find_gas(name), kelvins[i]);
}
