// The 64-tap filter of benches/symbols and of the layer's benchmark. Each declares TAPS in its own way.

float filtered(float x) {
  float sum = x;
#pragma unroll
  for (int tap = 0; tap < 64; tap++) sum = fma(TAPS[tap], x, sum);
  return sum;
}

kernel void uniform_taps(global const float *restrict in, global float *restrict out) {
  uint i = get_global_id(0);
  float x = in[i];
  for (int pass = 0; pass < 8; pass++) x = filtered(x);
  out[i] = x;
}
