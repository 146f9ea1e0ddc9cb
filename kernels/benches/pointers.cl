// A program of its own, so that the other rows show what one that stores no pointer costs.

kernel void chase(global uint *restrict out, int seed) {
  const Hop *hop = HOPS + get_global_id(0);
  uint sum = seed;
  for (int step = 0; step < 64; step++, hop = hop->next) sum += hop->value;
  out[get_global_id(0)] = sum;
}

kernel void through(global float *restrict out, int seed) {
  uint i = get_global_id(0);
  out[i] = SOURCE[i] + seed;
}

kernel void reach(global uint *restrict out, int seed) {
  uint i = get_global_id(0);
  out[i] = *PARTS[(7 * i + seed) % 2000];
}
