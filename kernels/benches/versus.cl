// The kernels of benches/symbols, with symbols, after those of filter.cl. versus_bare.cl and its cuda.cu do
// the same arithmetic.

#define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7)
#define RADIUS 8
#define TILE 128

kernel void divergent_taps(global const float *restrict in, global float *restrict out) {
  uint i = get_global_id(0), hash = i * 2654435761u;
  float sum = in[i];
#pragma unroll
  for (int look = 0; look < 32; look++) {
    hash = hash * 1664525u + 1013904223u;
    sum += TAPS[hash >> 26];
  }
  out[i] = sum;
}

// These fold what they see into `out`, so that one stale value in any launch changes the result.

kernel void eight_constant(global uint *restrict out) {
  uint i = get_global_id(0), digest = out[i];
#define FOLD_CONSTANT(n) digest = digest * 31 + CONSTANT_##n;
  EACH(FOLD_CONSTANT)
  out[i] = digest;
}

kernel void eight_mutable(global uint *restrict out) {
  uint i = get_global_id(0), digest = out[i];
#define FOLD_MUTABLE(n) digest = digest * 31 + MUTABLE_##n;
  EACH(FOLD_MUTABLE)
  out[i] = digest;
}

kernel void eight_woven(global uint *restrict out) {
  uint i = get_global_id(0), digest = out[i];
#define FOLD_WOVEN(n) digest = digest * 31 + WOVEN_##n##_HOST;
  EACH(FOLD_WOVEN)
  out[i] = digest;
#define ADD_WOVEN(n) WOVEN_##n##_KERNEL += WOVEN_##n##_HOST;
  if (i == 0) { EACH(ADD_WOVEN) }
}

kernel void one_constant(global uint *restrict out) {
  uint i = get_global_id(0);
  out[i] = out[i] * 31 + CONSTANT_0;
}

kernel void one_mutable(global uint *restrict out) {
  uint i = get_global_id(0);
  out[i] = out[i] * 31 + MUTABLE_0;
}

kernel void count_eight() {
#define COUNT_MUTABLE(n) MUTABLE_##n += 1;
  if (get_global_id(0) == 0) { EACH(COUNT_MUTABLE) }
}

kernel void count() {
  if (get_global_id(0) == 0) COUNTER += 1;
}

kernel void sample_large(global uint *restrict out) {
  uint i = get_global_id(0);
  out[i] = LARGE[(ulong)i * (LARGE_LENGTH - 1) / (get_global_size(0) - 1)];
}

float convolved(global const float *line, int at, int stride, int side) {
  float sum = 0;
#pragma unroll
  for (int tap = 0; tap <= 2 * RADIUS; tap++)
    sum = fma(WEIGHTS[tap], line[min(max(at + tap - RADIUS, 0), side - 1) * stride], sum);
  return sum;
}

kernel void convolve_rows(global const float *restrict in, global float *restrict out, int side) {
  int x = get_global_id(0), y = get_global_id(1);
  out[y * side + x] = convolved(in + y * side, x, 1, side);
}

kernel void convolve_columns(global const float *restrict in, global float *restrict out, int side) {
  int x = get_global_id(0), y = get_global_id(1);
  out[y * side + x] = convolved(in + x, y, side, side);
}

// A body's `w` is its mass.
float3 pulled(float3 pull, float4 body, float4 other) {
  float x = other.x - body.x, y = other.y - body.y, z = other.z - body.z;
  float inverse = rsqrt(fma(x, x, fma(y, y, fma(z, z, PHYSICS.softening))));
  float scale = other.w * inverse * inverse * inverse;
  return (float3)(fma(x, scale, pull.x), fma(y, scale, pull.y), fma(z, scale, pull.z));
}

kernel void move_bodies(global const float4 *restrict from, global float4 *restrict to,
                        global float4 *restrict velocities, int bodies) {
  local float4 tile[TILE];
  int i = get_global_id(0), lane = get_local_id(0);
  float4 body = from[i];
  float3 pull = 0;
  for (int first = 0; first < bodies; first += TILE) {
    tile[lane] = from[first + lane];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 16
    for (int other = 0; other < TILE; other++) pull = pulled(pull, body, tile[other]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  float4 velocity = velocities[i];
  velocity.xyz = fma(pull, (float3)(PHYSICS.gravity * PHYSICS.step), velocity.xyz);
  body.xyz = fma(velocity.xyz, (float3)(PHYSICS.step), body.xyz);
  velocities[i] = velocity;
  to[i] = body;
}
