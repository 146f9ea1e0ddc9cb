// cuRAND's generators XORWOW and Philox4x32-10, and its uniform, normal and log-normal distributions.
//
// The states have cuRAND's sizes and alignments. They hold only `unsigned`s, so that the host can make them as a buffer of
// those, and a device needs no `double` to have one. A normal number that waits for the next call is kept as its bits.
#pragma once

// Marsaglia, "Xorshift RNGs", 2003: a linear generator of 160 bits, whose output is added to the counter `d`.
struct __align__(8) curandStateXORWOW {
    unsigned d, v[5];
    unsigned boxmuller_flag, boxmuller_flag_double, __kept_float, __unused, __kept_double[2];
};
typedef curandStateXORWOW curandState, curandState_t, curandStateXORWOW_t;

namespace __xorwow {

constexpr unsigned INCREMENT = 362437;

// Either the linear generator's state, or a polynomial over GF(2) whose constant term is the lowest bit of `a`.
struct Words { unsigned a, b, c, d, e; };

Words stepped(Words v) {
    unsigned mixed = v.a ^ v.a >> 2;
    return { v.b, v.c, v.d, v.e, v.e ^ v.e << 4 ^ mixed ^ mixed << 1 };
}

// Adds `term` if `bit` is 1.
Words sum(Words v, Words term, unsigned bit) {
    return { v.a ^ (term.a & -bit), v.b ^ (term.b & -bit), v.c ^ (term.c & -bit), v.d ^ (term.d & -bit), v.e ^ (term.e & -bit) };
}

Words shifted(Words p) { return { p.a << 1, p.b << 1 | p.a >> 31, p.c << 1 | p.b >> 31, p.d << 1 | p.c >> 31, p.e << 1 | p.d >> 31 }; }

// A step is a linear map S. Its characteristic polynomial P has degree 160, and P(S) is zero. So n steps are R(S), where R
// is the remainder of x^n by P (Haramoto and others, "Efficient jump ahead for F2-linear random number generators", 2008).
//
// These are P's terms below x^160. The Berlekamp-Massey algorithm finds them from the lowest bits of 320 outputs.
Words times_x(Words p) { return sum(shifted(p), { 0x00060001, 0x08610030, 0x00062121, 0x0f3c0035, 0x00000f0e }, p.e >> 31); }

// A subsequence has 2^67 steps. This is x, squared 67 times.
Words subsequence_jump() { return { 0x26294934, 0x77bbc248, 0x1a87dad0, 0x930052d4, 0x947e6dd2 }; }

// Horner's rule. It gives `p(S) v` if `v` is a state, and the remainder of `p v` by P if it is a polynomial.
template <bool is_state> Words applied(Words p, Words v) {
    Words result = {};
    for (int term = 0; term < 160; term++) {
        result = sum(is_state ? stepped(result) : times_x(result), v, p.e >> 31);
        p = shifted(p);
    }
    return result;
}

Words words_of(const curandState *state) { return { state->v[0], state->v[1], state->v[2], state->v[3], state->v[4] }; }
void store(Words v, curandState *state) { state->v[0] = v.a, state->v[1] = v.b, state->v[2] = v.c, state->v[3] = v.d, state->v[4] = v.e; }

// Takes `count` jumps, by squaring the jump for each bit of that.
void jump(Words polynomial, unsigned long long count, curandState *state) {
    Words v = words_of(state);
    for (; count; count >>= 1) {
        if (count & 1) v = applied<true>(polynomial, v);
        if (count > 1) polynomial = applied<false>(polynomial, polynomial);
    }
    store(v, state);
}

}

unsigned curand(curandState *state) {
    __xorwow::store(__xorwow::stepped(__xorwow::words_of(state)), state);
    state->d += __xorwow::INCREMENT;
    return state->v[4] + state->d;
}

void skipahead(unsigned long long count, curandState *state) {
    __xorwow::jump({ 2 }, count, state);
    state->d += __xorwow::INCREMENT * (unsigned)count;
}

// The counter is back where it was after any multiple of 2^32 steps.
void skipahead_sequence(unsigned long long count, curandState *state) { __xorwow::jump(__xorwow::subsequence_jump(), count, state); }

// cuRAND scrambles each half of the seed, and mixes them into the state that Marsaglia starts with.
void curand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset, curandState *state) {
    unsigned low = ((unsigned)seed ^ 0xaad26b49) * 1099087573u, high = ((unsigned)(seed >> 32) ^ 0xf7dcefdd) * 2591861531u;
    *state = { 6615241 + low + high, { 123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low } };
    skipahead_sequence(subsequence, state);
    skipahead(offset, state);
}

// Salmon and others, "Parallel random numbers: as easy as 1, 2, 3", 2011. The seed is the key of a cipher, which makes four
// numbers of each value of a counter. The counter's upper half is the subsequence. `STATE` is how many of the four are used.
struct curandStatePhilox4_32_10 {
    uint4 ctr, output;
    uint2 key;
    unsigned STATE, boxmuller_flag, boxmuller_flag_double, __kept_float, __kept_double[2];
};
typedef curandStatePhilox4_32_10 curandStatePhilox4_32_10_t;

uint4 curand_Philox4x32_10(uint4 block, uint2 key) {
    constexpr unsigned first = 0xd2511f53, second = 0xcd9e8d57;
    for (int round = 0; round < 10; round++) {
        block = { __umulhi(second, block.z) ^ block.y ^ key.x, second * block.z, __umulhi(first, block.x) ^ block.w ^ key.y, first * block.x };
        key = { key.x + 0x9e3779b9, key.y + 0xbb67ae85 };
    }
    return block;
}

void __advance_philox(unsigned long long blocks, unsigned long long subsequences, curandStatePhilox4_32_10 *state) {
    uint4 old = state->ctr;
    unsigned long long low = ((unsigned long long)old.y << 32 | old.x) + blocks;
    unsigned long long high = ((unsigned long long)old.w << 32 | old.z) + subsequences + (low < blocks);
    state->ctr = make_uint4(low, low >> 32, high, high >> 32);
    state->output = curand_Philox4x32_10(state->ctr, state->key);
}

unsigned curand(curandStatePhilox4_32_10 *state) {
    uint4 four = state->output;
    unsigned used = state->STATE;
    state->STATE = (used + 1) % 4;
    if (used == 3) __advance_philox(1, 0, state);
    return used == 0 ? four.x : used == 1 ? four.y : used == 2 ? four.z : four.w;
}

uint4 curand4(curandStatePhilox4_32_10 *state) {
    uint4 old = state->output;
    __advance_philox(1, 0, state);
    uint4 next = state->output;
    if (state->STATE == 1) return { old.y, old.z, old.w, next.x };
    if (state->STATE == 2) return { old.z, old.w, next.x, next.y };
    if (state->STATE == 3) return { old.w, next.x, next.y, next.z };
    return old;
}

void skipahead(unsigned long long count, curandStatePhilox4_32_10 *state) {
    unsigned used = state->STATE + count % 4;
    state->STATE = used % 4;
    __advance_philox(count / 4 + used / 4, 0, state);
}

void skipahead_sequence(unsigned long long count, curandStatePhilox4_32_10 *state) { __advance_philox(0, count, state); }

void curand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset, curandStatePhilox4_32_10 *state) {
    *state = {};
    state->key = make_uint2(seed, seed >> 32);
    state->STATE = offset % 4;
    __advance_philox(offset / 4, subsequence, state);
}

// Each of these is above 0, and at most 1. The products are exact, so it does not matter whether they are fused.
float _curand_uniform(unsigned bits) { return bits * 0x1p-32f + 0x1p-33f; }
double _curand_uniform_double(unsigned bits) { return bits * 0x1p-32 + 0x1p-32; }
double _curand_uniform_double_hq(unsigned low, unsigned high) { return (low ^ (unsigned long long)high << 21) * 0x1p-53 + 0x1p-54; }

// Box and Muller's transform makes two normal numbers of two uniform ones.
float2 _curand_box_muller(unsigned for_radius, unsigned for_angle) {
    constexpr float unit = 0x1.921fb6p-30f;
    float radius = sqrtf(-2 * logf(_curand_uniform(for_radius))), angle = fmaf(for_angle, unit, unit / 2);
    return { radius * __sinf(angle), radius * __cosf(angle) };
}

double2 _curand_box_muller_double(unsigned x, unsigned y, unsigned z, unsigned w) {
    double radius = sqrt(-2 * log(_curand_uniform_double_hq(x, y))), half_turns = 2 * _curand_uniform_double_hq(z, w);
    return { radius * sinpi(half_turns), radius * cospi(half_turns) };
}

double curand_uniform_double(curandState *state) {
    unsigned low = curand(state);
    return _curand_uniform_double_hq(low, curand(state));
}

double curand_uniform_double(curandStatePhilox4_32_10 *state) { return _curand_uniform_double(curand(state)); }

// The second number of a pair is kept for the next call, but only if that is for the same distribution. A log-normal one
// keeps the mean and the deviation that it was made with.
enum { __NO_SPARE, __FOR_NORMAL, __FOR_LOG_NORMAL };

#define __ONE_OF_PAIR(T, flag, kind, pair, spare) \
    state->flag = state->flag == kind ? __NO_SPARE : kind; \
    if (state->flag == __NO_SPARE) return __spare_##T(state->spare); \
    T##2 both = pair; \
    __keep_spare(both.y, state->spare); \
    return both.x;
float __spare_float(unsigned bits) { return __uint_as_float(bits); }
double __spare_double(const unsigned *words) { return __hiloint2double(words[1], words[0]); }
void __keep_spare(float x, unsigned &bits) { bits = __float_as_uint(x); }
void __keep_spare(double x, unsigned *words) { words[0] = __double2loint(x), words[1] = __double2hiint(x); }

#define __OF_TYPE(State, T, suffix) \
    T##2 curand_log_normal2##suffix(State *state, T mean, T deviation) { \
        T##2 both = curand_normal2##suffix(state); \
        return { exp(fma(deviation, both.x, mean)), exp(fma(deviation, both.y, mean)) }; \
    } \
    T curand_normal##suffix(State *state) { \
        __ONE_OF_PAIR(T, boxmuller_flag##suffix, __FOR_NORMAL, curand_normal2##suffix(state), __kept_##T) \
    } \
    T curand_log_normal##suffix(State *state, T mean, T deviation) { \
        __ONE_OF_PAIR(T, boxmuller_flag##suffix, __FOR_LOG_NORMAL, curand_log_normal2##suffix(state, mean, deviation), __kept_##T) \
    }
#define __DISTRIBUTIONS(State) \
    float curand_uniform(State *state) { return _curand_uniform(curand(state)); } \
    float2 curand_normal2(State *state) { \
        unsigned first = curand(state); \
        return _curand_box_muller(first, curand(state)); \
    } \
    double2 curand_normal2_double(State *state) { \
        unsigned x = curand(state), y = curand(state), z = curand(state); \
        return _curand_box_muller_double(x, y, z, curand(state)); \
    } \
    __OF_TYPE(State, float, ) __OF_TYPE(State, double, _double)
__DISTRIBUTIONS(curandStateXORWOW) __DISTRIBUTIONS(curandStatePhilox4_32_10)

float4 curand_uniform4(curandStatePhilox4_32_10 *state) {
    uint4 bits = curand4(state);
    return { _curand_uniform(bits.x), _curand_uniform(bits.y), _curand_uniform(bits.z), _curand_uniform(bits.w) };
}

double2 curand_uniform2_double(curandStatePhilox4_32_10 *state) {
    uint4 bits = curand4(state);
    return { _curand_uniform_double_hq(bits.x, bits.y), _curand_uniform_double_hq(bits.z, bits.w) };
}

#define __TWO_PAIRS(T, name, pair, ...) \
    T##4 name(curandStatePhilox4_32_10 *state __VA_ARGS__) { \
        T##2 first = pair, second = pair; \
        return { first.x, first.y, second.x, second.y }; \
    }
__TWO_PAIRS(double, curand_uniform4_double, curand_uniform2_double(state), )
__TWO_PAIRS(float, curand_normal4, curand_normal2(state), )
__TWO_PAIRS(double, curand_normal4_double, curand_normal2_double(state), )
__TWO_PAIRS(float, curand_log_normal4, curand_log_normal2(state, mean, deviation), , float mean, float deviation)
__TWO_PAIRS(double, curand_log_normal4_double, curand_log_normal2_double(state, mean, deviation), , double mean, double deviation)

#undef __DISTRIBUTIONS
#undef __OF_TYPE
#undef __ONE_OF_PAIR
#undef __TWO_PAIRS
