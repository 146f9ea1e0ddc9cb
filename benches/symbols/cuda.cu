// CUDA's side of this benchmark. The kernels do the arithmetic of kernels/benches/versus.cl, in groups of one size.
//
// It prints its device's name, then answers each line "work size seed repeats" with a line that has the nanoseconds
// that all the repeats took, and the results for the caller to check. A work's size must not change.

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#define CHECK(call) check(call, #call)
#define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7)

constexpr int GROUP = 256, SAMPLES = 256, RADIUS = 8, WIDTH = 2 * RADIUS + 1, TILE = 128, LARGE_LENGTH = 5 << 20;

struct Physics { float step, softening, gravity; };

__constant__ float UNIFORM_TAPS[64], WEIGHTS[WIDTH];
__constant__ Physics PHYSICS;
__device__ float DIVERGENT_TAPS[64];
__device__ unsigned COUNTER, LARGE[LARGE_LENGTH];
#define DECLARE(n) __constant__ unsigned CONSTANT_##n; __device__ unsigned MUTABLE_##n, HOST_##n, KERNEL_##n;
EACH(DECLARE)

__device__ unsigned global_id() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ float filtered(float x) {
  float sum = x;
#pragma unroll
  for (int tap = 0; tap < 64; tap++) sum = fmaf(UNIFORM_TAPS[tap], x, sum);
  return sum;
}

__global__ void uniform_taps(const float *__restrict__ in, float *__restrict__ out) {
  unsigned i = global_id();
  float x = in[i];
  for (int pass = 0; pass < 8; pass++) x = filtered(x);
  out[i] = x;
}

__global__ void divergent_taps(const float *__restrict__ in, float *__restrict__ out) {
  unsigned i = global_id(), hash = i * 2654435761u;
  float sum = in[i];
#pragma unroll
  for (int look = 0; look < 32; look++) {
    hash = hash * 1664525u + 1013904223u;
    sum += DIVERGENT_TAPS[hash >> 26];
  }
  out[i] = sum;
}

__global__ void eight_constant(unsigned *__restrict__ out) {
  unsigned i = global_id(), digest = out[i];
#define FOLD_CONSTANT(n) digest = digest * 31 + CONSTANT_##n;
  EACH(FOLD_CONSTANT)
  out[i] = digest;
}

__global__ void eight_mutable(unsigned *__restrict__ out) {
  unsigned i = global_id(), digest = out[i];
#define FOLD_MUTABLE(n) digest = digest * 31 + MUTABLE_##n;
  EACH(FOLD_MUTABLE)
  out[i] = digest;
}

__global__ void eight_woven(unsigned *__restrict__ out) {
  unsigned i = global_id(), digest = out[i];
#define FOLD_WOVEN(n) digest = digest * 31 + HOST_##n;
  EACH(FOLD_WOVEN)
  out[i] = digest;
#define ADD_WOVEN(n) KERNEL_##n += HOST_##n;
  if (i == 0) { EACH(ADD_WOVEN) }
}

__global__ void one_constant(unsigned *__restrict__ out) { out[global_id()] = out[global_id()] * 31 + CONSTANT_0; }

__global__ void one_mutable(unsigned *__restrict__ out) { out[global_id()] = out[global_id()] * 31 + MUTABLE_0; }

__global__ void count_eight() {
#define COUNT_MUTABLE(n) MUTABLE_##n += 1;
  if (global_id() == 0) { EACH(COUNT_MUTABLE) }
}

__global__ void count() {
  if (global_id() == 0) COUNTER += 1;
}

__device__ float convolved(const float *line, int at, int stride, int side) {
  float sum = 0;
#pragma unroll
  for (int tap = 0; tap < WIDTH; tap++)
    sum = fmaf(WEIGHTS[tap], line[min(max(at + tap - RADIUS, 0), side - 1) * stride], sum);
  return sum;
}

__global__ void convolve_rows(const float *__restrict__ in, float *__restrict__ out, int side) {
  int x = global_id(), y = blockIdx.y * blockDim.y + threadIdx.y;
  out[y * side + x] = convolved(in + y * side, x, 1, side);
}

__global__ void convolve_columns(const float *__restrict__ in, float *__restrict__ out, int side) {
  int x = global_id(), y = blockIdx.y * blockDim.y + threadIdx.y;
  out[y * side + x] = convolved(in + x, y, side, side);
}

__device__ float3 advanced(float3 from, float3 direction, float scale) {
  return make_float3(fmaf(direction.x, scale, from.x), fmaf(direction.y, scale, from.y),
                     fmaf(direction.z, scale, from.z));
}

__device__ float3 pulled(float3 pull, float4 body, float4 other) {
  float x = other.x - body.x, y = other.y - body.y, z = other.z - body.z;
  float inverse = rsqrtf(fmaf(x, x, fmaf(y, y, fmaf(z, z, PHYSICS.softening))));
  return advanced(pull, make_float3(x, y, z), other.w * inverse * inverse * inverse);
}

__global__ void move_bodies(const float4 *__restrict__ from, float4 *__restrict__ to,
                            float4 *__restrict__ velocities, int bodies) {
  __shared__ float4 tile[TILE];
  int i = global_id(), lane = threadIdx.x;
  float4 body = from[i];
  float3 pull = make_float3(0, 0, 0);
  for (int first = 0; first < bodies; first += TILE) {
    tile[lane] = from[first + lane];
    __syncthreads();
#pragma unroll 16
    for (int other = 0; other < TILE; other++) pull = pulled(pull, body, tile[other]);
    __syncthreads();
  }
  float4 old = velocities[i];
  float3 velocity = advanced(make_float3(old.x, old.y, old.z), pull, PHYSICS.gravity * PHYSICS.step);
  float3 place = advanced(make_float3(body.x, body.y, body.z), velocity, PHYSICS.step);
  velocities[i] = make_float4(velocity.x, velocity.y, velocity.z, old.w);
  to[i] = make_float4(place.x, place.y, place.z, body.w);
}

struct Hop { Hop *next; unsigned value; };
__device__ Hop *HOPS;
__device__ float *SOURCE;
__device__ unsigned *PARTS[2000];

__global__ void chase(unsigned *__restrict__ out, int seed) {
  const Hop *hop = HOPS + global_id();
  unsigned sum = seed;
  for (int step = 0; step < 64; step++, hop = hop->next) sum += hop->value;
  out[global_id()] = sum;
}

__global__ void through(float *__restrict__ out, int seed) { out[global_id()] = SOURCE[global_id()] + seed; }

__global__ void reach(unsigned *__restrict__ out, int seed) { out[global_id()] = *PARTS[(7 * global_id() + seed) % 2000]; }

// The benchmark writes both files beside this one.
#include "settings.h"
__constant__ Settings SETTINGS;
#define KERNEL(name) __global__ void name(const float *__restrict__ in, float *__restrict__ out, int seed)
#define ITEM ((int)global_id())
#define WIDE unsigned long long
namespace frozen {
#define SET(name) SETTINGS.name
#include "settings.cl"
#undef SET
}
namespace known {
#define SET(name) KNOWN_##name
#include "settings.cl"
}

using Clock = std::chrono::steady_clock;
using Symbols = std::vector<const void *>;
struct Round { unsigned size, seed, repeats; };
struct Outcome { Clock::duration time; std::vector<double> results; };

static void check(cudaError_t error, const char *call) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(error));
  exit(1);
}

static void finish() {
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaGetLastError());
}

template <class Work> Clock::duration timed(unsigned repeats, Work work) {
  finish();
  auto start = Clock::now();
  for (unsigned repeat = 0; repeat < repeats; repeat++) work(repeat);
  finish();
  return Clock::now() - start;
}

// These four are those of symbols/data.rs.

static unsigned word(unsigned seed, unsigned index) {
  unsigned hash = (seed * 0x9e3779b9u + index + 1) * 0x85ebca6bu;
  hash = (hash ^ hash >> 15) * 0xc2b2ae35u;
  return hash ^ hash >> 16;
}

static float fraction(unsigned seed, unsigned index) { return (word(seed, index) >> 8) / 16777216.0f; }

template <class T> std::vector<T> series(T (*make)(unsigned, unsigned), unsigned seed, unsigned length) {
  std::vector<T> values(length);
  for (unsigned index = 0; index < length; index++) values[index] = make(seed, index);
  return values;
}

static size_t sample_index(size_t sample, size_t length) { return sample * (length - 1) / (SAMPLES - 1); }

template <class T> T *allocate(size_t length) {
  T *memory;
  CHECK(cudaMalloc(&memory, length * sizeof(T)));
  return memory;
}

template <class T> T *upload(const std::vector<T> &values) {
  T *memory = allocate<T>(values.size());
  CHECK(cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return memory;
}

template <class T> std::vector<T> download(const T *memory, size_t length) {
  std::vector<T> values(length);
  CHECK(cudaMemcpy(values.data(), memory, length * sizeof(T), cudaMemcpyDeviceToHost));
  return values;
}

template <class T> std::vector<double> samples(const T *memory, size_t length) {
  std::vector<double> values;
  for (int at = 0; at < SAMPLES; at++) values.push_back(download(memory + sample_index(at, length), 1)[0]);
  return values;
}

template <class T> void set(const void *symbol, const T *values, size_t length = 1) {
  CHECK(cudaMemcpyToSymbolAsync(symbol, values, length * sizeof(T), 0, cudaMemcpyHostToDevice, 0));
}

static unsigned get(const void *symbol) {
  unsigned value;
  CHECK(cudaMemcpyFromSymbol(&value, symbol, sizeof value, 0, cudaMemcpyDeviceToHost));
  return value;
}

static Outcome look_up(Round round, void (*kernel)(const float *, float *), const void *symbol) {
  static float *in = upload(series(fraction, 0, round.size)), *out = allocate<float>(round.size);
  auto taps = series(fraction, round.seed, 64);
  for (float &tap : taps) tap /= 256;
  set(symbol, taps.data(), taps.size());
  auto time = timed(round.repeats, [&](unsigned) { kernel<<<round.size / GROUP, GROUP>>>(in, out); });
  return {time, samples(out, round.size)};
}

static unsigned *cleared_digests() {
  static unsigned *digests = allocate<unsigned>(GROUP);
  CHECK(cudaMemset(digests, 0, GROUP * sizeof *digests));
  return digests;
}

// Sets `inputs` before each launch, or only once if the round's size is zero. The kernel adds to `totals`.
static Outcome write_and_launch(Round round, void (*kernel)(unsigned *), Symbols inputs, Symbols totals = {}) {
  unsigned *out = cleared_digests(), zero = 0;
  auto values = series(word, round.seed, round.repeats * inputs.size());
  for (const void *total : totals) set(total, &zero);
  set(inputs[0], values.data());
  auto time = timed(round.repeats, [&](unsigned repeat) {
    for (unsigned input = 0; input < round.size; input++) set(inputs[input], &values[repeat * round.size + input]);
    kernel<<<1, GROUP>>>(out);
  });
  auto digests = download(out, GROUP);
  Outcome outcome{time, std::vector<double>(digests.begin(), digests.end())};
  for (const void *total : totals) outcome.results.push_back(get(total));
  return outcome;
}

template <class Launch> Outcome read_back(Round round, Symbols symbols, Launch launch) {
  auto values = series(word, round.seed, symbols.size());
  for (size_t index = 0; index < symbols.size(); index++) set(symbols[index], &values[index]);
  Clock::duration time{};
  unsigned digest = 0;
  for (unsigned repeat = 0; repeat < round.repeats; repeat++) {
    launch();
    finish();
    auto start = Clock::now();
    for (const void *symbol : symbols) digest = digest * 31 + get(symbol);
    time += Clock::now() - start;
  }
  return {time, std::vector<double>(1, digest)};
}

static Outcome count_and_read(Round round, Symbols symbols) {
  auto values = series(word, round.seed, symbols.size());
  for (size_t index = 0; index < symbols.size(); index++) set(symbols[index], &values[index]);
  unsigned digest = 0;
  auto time = timed(round.repeats, [&](unsigned) {
    count_eight<<<1, GROUP>>>();
    for (const void *symbol : symbols) digest = digest * 31 + get(symbol);
  });
  return {time, std::vector<double>(1, digest)};
}

static unsigned *large_memory(bool is_pinned) {
  static auto ordinary = series(word, 0, LARGE_LENGTH);
  static unsigned *pinned;
  if (!pinned) CHECK(cudaMallocHost(&pinned, sizeof LARGE));
  return is_pinned ? pinned : ordinary.data();
}

static Outcome write_large(Round round, unsigned *values) {
  for (int at = 0; at < SAMPLES; at++) values[sample_index(at, LARGE_LENGTH)] = word(round.seed, at);
  auto time = timed(round.repeats, [&](unsigned) {
    CHECK(cudaMemcpyToSymbol(LARGE, values, sizeof LARGE));
    CHECK(cudaDeviceSynchronize());
  });
  void *large;
  CHECK(cudaGetSymbolAddress(&large, LARGE));
  return {time, samples((const unsigned *)large, LARGE_LENGTH)};
}

static Outcome read_large(Round round, unsigned *values) {
  static std::vector<unsigned> source(LARGE_LENGTH);
  write_large({round.size, round.seed, 1}, source.data());
  Outcome outcome{timed(round.repeats, [&](unsigned) { CHECK(cudaMemcpyFromSymbol(values, LARGE, sizeof LARGE)); }), {}};
  for (int at = 0; at < SAMPLES; at++) outcome.results.push_back(values[sample_index(at, LARGE_LENGTH)]);
  return outcome;
}

static Outcome with_settings(Round round, void (*kernel)(const float *, float *, int)) {
  static float *in = upload(series(fraction, 0, round.size)), *out = allocate<float>(round.size);
  static const Settings settings = ALL_KNOWN;
  set(&SETTINGS, &settings);
  auto time = timed(round.repeats, [&](unsigned) { kernel<<<round.size / GROUP, GROUP>>>(in, out, round.seed); });
  return {time, samples(out, round.size)};
}

static Outcome convolve(Round round) {
  unsigned side = round.size, pixels = side * side;
  static float *in = upload(series(fraction, 0, pixels));
  static float *between = allocate<float>(pixels), *out = allocate<float>(pixels);
  auto weights = series(fraction, round.seed, round.repeats * WIDTH);
  dim3 group(32, 8), groups(side / 32, side / 8);
  auto time = timed(round.repeats, [&](unsigned frame) {
    set(WEIGHTS, &weights[frame * WIDTH], WIDTH);
    convolve_rows<<<groups, group>>>(in, between, side);
    convolve_columns<<<groups, group>>>(between, out, side);
  });
  return {time, samples(out, pixels)};
}

static Outcome n_body(Round round) {
  unsigned bodies = round.size;
  static float4 *places[2] = {allocate<float4>(bodies), allocate<float4>(bodies)};
  static float4 *velocities = allocate<float4>(bodies);
  auto start = series(fraction, 0, 4 * bodies);
  for (unsigned body = 0; body < bodies; body++) start[4 * body + 3] = 0;
  for (int at = 0; at < SAMPLES; at++) start[4 * sample_index(at, bodies) + 3] = 1.0f / SAMPLES;
  CHECK(cudaMemcpy(places[0], start.data(), bodies * sizeof(float4), cudaMemcpyHostToDevice));
  CHECK(cudaMemset(velocities, 0, bodies * sizeof(float4)));
  std::vector<Physics> physics;
  for (unsigned step = 0; step < round.repeats; step++) {
    auto varied = [&](unsigned field) { return 1 + fraction(round.seed, 3 * step + field); };
    physics.push_back({varied(0) / 128, varied(1) / 16, varied(2)});
  }
  auto time = timed(round.repeats, [&](unsigned step) {
    set(&PHYSICS, &physics[step]);
    move_bodies<<<bodies / TILE, TILE>>>(places[step % 2], places[1 - step % 2], velocities, bodies);
  });
  auto end = download(places[round.repeats % 2], bodies);
  Outcome outcome{time, {}};
  for (int at = 0; at < SAMPLES; at++) {
    float4 body = end[sample_index(at, bodies)];
    outcome.results.insert(outcome.results.end(), {body.x, body.y, body.z, body.w});
  }
  return outcome;
}

static Outcome chase_hops(Round round) {
  static unsigned *out = [&] {
    Hop *first = allocate<Hop>(round.size);
    std::vector<Hop> hops;
    for (unsigned at = 0; at < round.size; at++) hops.push_back({first + word(0, at) % round.size, word(1, at)});
    CHECK(cudaMemcpy(first, hops.data(), hops.size() * sizeof(Hop), cudaMemcpyHostToDevice));
    set(&HOPS, &first);
    return allocate<unsigned>(round.size);
  }();
  auto time = timed(round.repeats, [&](unsigned) { chase<<<round.size / GROUP, GROUP>>>(out, round.seed); });
  return {time, samples(out, round.size)};
}

static Outcome read_through(Round round) {
  static float *in = upload(series(fraction, 0, round.size)), *out = allocate<float>(round.size);
  set(&SOURCE, &in);
  auto time = timed(round.repeats, [&](unsigned) { through<<<round.size / GROUP, GROUP>>>(out, round.seed); });
  return {time, samples(out, round.size)};
}

static Outcome reach_parts(Round round) {
  static std::vector<unsigned *> parts;
  while (parts.size() < round.size) parts.push_back(upload(std::vector<unsigned>{word(0, parts.size())}));
  set(PARTS, parts.data(), parts.size());
  unsigned *out = cleared_digests();
  auto time = timed(round.repeats, [&](unsigned) { reach<<<1, GROUP>>>(out, round.seed); });
  auto values = download(out, GROUP);
  return {time, std::vector<double>(values.begin(), values.end())};
}

static Outcome run(const std::string &work, Round round) {
#define EIGHT(name) Symbols{&name##0, &name##1, &name##2, &name##3, &name##4, &name##5, &name##6, &name##7}
  if (work == "uniform") return look_up(round, uniform_taps, UNIFORM_TAPS);
  if (work == "divergent") return look_up(round, divergent_taps, DIVERGENT_TAPS);
  if (work == "writes-constant") return write_and_launch(round, eight_constant, EIGHT(CONSTANT_));
  if (work == "writes-mutable") return write_and_launch(round, eight_mutable, EIGHT(MUTABLE_));
  if (work == "writes-woven") return write_and_launch(round, eight_woven, EIGHT(HOST_), EIGHT(KERNEL_));
  if (work == "write-one") return write_and_launch(round, one_constant, Symbols(1, &CONSTANT_0));
  if (work == "launch") return write_and_launch(round, one_mutable, Symbols(1, &MUTABLE_0));
  if (work == "read-clean") {
    unsigned *out = cleared_digests();
    return read_back(round, EIGHT(MUTABLE_), [=] { eight_mutable<<<1, GROUP>>>(out); });
  }
  if (work == "read-written") return read_back(round, Symbols(1, &COUNTER), [] { count<<<1, GROUP>>>(); });
  if (work == "read-eight") return count_and_read(round, EIGHT(MUTABLE_));
  if (work == "large" || work == "pinned") return write_large(round, large_memory(work == "pinned"));
  if (work == "large-read" || work == "pinned-read") return read_large(round, large_memory(work == "pinned-read"));
#define BOTH(name) \
  if (work == "frozen-" #name || work == "known-" #name) return with_settings(round, work[0] == 'f' ? frozen::name : known::name);
  BOTH(filter) BOTH(stencil) BOTH(nearest) BOTH(power) BOTH(stream)
  if (work == "convolution") return convolve(round);
  if (work == "n-body") return n_body(round);
  if (work == "chase") return chase_hops(round);
  if (work == "through") return read_through(round);
  if (work == "reach") return reach_parts(round);
  fprintf(stderr, "no work is called %s\n", work.c_str());
  exit(1);
}

int main() {
  cudaDeviceProp device;
  CHECK(cudaGetDeviceProperties(&device, 0));
  printf("%s, CUDA %d.%d\n", device.name, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
  fflush(stdout);
  char work[32];
  for (Round round; scanf("%31s %u %u %u", work, &round.size, &round.seed, &round.repeats) == 4;) {
    Outcome outcome = run(work, round);
    printf("%.17g", std::chrono::duration<double, std::nano>(outcome.time).count());
    for (double result : outcome.results) printf(" %.17g", result);
    printf("\n");
    fflush(stdout);
  }
}
