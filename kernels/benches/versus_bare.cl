// versus.cl as it is written without symbols: each kernel takes its globals as a first argument, and hands them on.

#define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7)
#define RADIUS 8
#define TILE 128

typedef struct { float step, softening, gravity; } Physics;

float filtered(global const float *restrict taps, float x) {
  float sum = x;
#pragma unroll
  for (int tap = 0; tap < 64; tap++) sum = fma(taps[tap], x, sum);
  return sum;
}

kernel void uniform_taps(global const float *restrict taps, global const float *restrict in, global float *restrict out) {
  uint i = get_global_id(0);
  float x = in[i];
  for (int pass = 0; pass < 8; pass++) x = filtered(taps, x);
  out[i] = x;
}

kernel void divergent_taps(global const float *restrict taps, global const float *restrict in, global float *restrict out) {
  uint i = get_global_id(0), hash = i * 2654435761u;
  float sum = in[i];
#pragma unroll
  for (int look = 0; look < 32; look++) {
    hash = hash * 1664525u + 1013904223u;
    sum += taps[hash >> 26];
  }
  out[i] = sum;
}

kernel void eight(global const uint *restrict values, global uint *restrict out) {
  uint i = get_global_id(0), digest = out[i];
#define FOLD(n) digest = digest * 31 + values[n];
  EACH(FOLD)
  out[i] = digest;
}

kernel void eight_woven(global uint *restrict values, global uint *restrict out) {
  uint i = get_global_id(0), digest = out[i];
#define FOLD_WOVEN(n) digest = digest * 31 + values[2 * n];
  EACH(FOLD_WOVEN)
  out[i] = digest;
#define ADD_WOVEN(n) values[2 * n + 1] += values[2 * n];
  if (i == 0) { EACH(ADD_WOVEN) }
}

kernel void one(global const uint *restrict values, global uint *restrict out) {
  uint i = get_global_id(0);
  out[i] = out[i] * 31 + values[0];
}

kernel void count_eight(global uint *restrict counters) {
  if (get_global_id(0) == 0)
    for (int n = 0; n < 8; n++) counters[n] += 1;
}

kernel void count(global uint *restrict counter) {
  if (get_global_id(0) == 0) *counter += 1;
}

float convolved(global const float *restrict taps, global const float *line, int at, int stride, int side) {
  float sum = 0;
#pragma unroll
  for (int tap = 0; tap <= 2 * RADIUS; tap++)
    sum = fma(taps[tap], line[min(max(at + tap - RADIUS, 0), side - 1) * stride], sum);
  return sum;
}

kernel void convolve_rows(global const float *restrict taps, global const float *restrict in,
                          global float *restrict out, int side) {
  int x = get_global_id(0), y = get_global_id(1);
  out[y * side + x] = convolved(taps, in + y * side, x, 1, side);
}

kernel void convolve_columns(global const float *restrict taps, global const float *restrict in,
                             global float *restrict out, int side) {
  int x = get_global_id(0), y = get_global_id(1);
  out[y * side + x] = convolved(taps, in + x, y, side, side);
}

// A body's `w` is its mass.
float3 pulled(global const Physics *restrict physics, float3 pull, float4 body, float4 other) {
  float x = other.x - body.x, y = other.y - body.y, z = other.z - body.z;
  float inverse = rsqrt(fma(x, x, fma(y, y, fma(z, z, physics->softening))));
  float scale = other.w * inverse * inverse * inverse;
  return (float3)(fma(x, scale, pull.x), fma(y, scale, pull.y), fma(z, scale, pull.z));
}

kernel void move_bodies(global const Physics *restrict physics, global const float4 *restrict from,
                        global float4 *restrict to, global float4 *restrict velocities, int bodies) {
  local float4 tile[TILE];
  int i = get_global_id(0), lane = get_local_id(0);
  float4 body = from[i];
  float3 pull = 0;
  for (int first = 0; first < bodies; first += TILE) {
    tile[lane] = from[first + lane];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 16
    for (int other = 0; other < TILE; other++) pull = pulled(physics, pull, body, tile[other]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  float4 velocity = velocities[i];
  velocity.xyz = fma(pull, (float3)(physics->gravity * physics->step), velocity.xyz);
  body.xyz = fma(velocity.xyz, (float3)(physics->step), body.xyz);
  velocities[i] = velocity;
  to[i] = body;
}

kernel void chase(global const uint4 *restrict hops, global uint *restrict out, int seed) {
  uint hop = get_global_id(0), sum = seed;
  for (int step = 0; step < 64; step++, hop = hops[hop].x) sum += hops[hop].z;
  out[get_global_id(0)] = sum;
}

kernel void through(global const float *restrict in, global float *restrict out, int seed) {
  uint i = get_global_id(0);
  out[i] = in[i] + seed;
}

kernel void reach(global const uint *restrict all, global uint *restrict out, int seed) {
  uint i = get_global_id(0);
  out[i] = all[(7 * i + seed) % 2000];
}
