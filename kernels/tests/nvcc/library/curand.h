// The rows of `curand.cu`. Each goes on with the states as the one before has left them. No two have the same text.
#define EXACT(...) ROW(0, __VA_ARGS__)
#define GENERATOR(state) \
    EXACT(sizeof(*state) + 100 * alignof(decltype(*state))) EXACT(drawn(*state)) EXACT(curand_uniform(state)) \
    EXACT(skipahead(count(0, 10), state), curand(state)) EXACT(skipahead_sequence(count(1, 10), state), curand(state)) \
    ROW(4, near(curand_normal(state))) EXACT(curand(state)) ROW(4, near(curand_normal2(state).y)) ROW(4, near(-curand_normal(state))) \
    ROW(64, curand_log_normal(state, 1, 0.5f)) ROW(4, near(+curand_normal(state))) ROW(64, curand_log_normal2(state, -1, 0.25f).x) \
    EXACT(curand(state) + 1)
GENERATOR(xorwow) GENERATOR(philox)
EXACT(all(curand4(philox))) EXACT(all(curand_uniform4(philox))) EXACT(all(curand_Philox4x32_10(curand4(philox), make_uint2(threadIdx.x, 7))))
ROW(4, near(curand_normal4(philox).z)) ROW(64, curand_log_normal4(philox, 1, 0.5f).w) EXACT(curand(philox) + 2)
ROW(64, curand_log_normal(philox, 0, 0.25f), curand_log_normal(philox, 1, 0.5f))

#ifndef WITHOUT_LONG_LOOPS
EXACT(first_of(seeded<curandState>(64)))
#endif

#ifndef WITHOUT_DOUBLES
#define OF_DOUBLES(state) \
    EXACT(curand_uniform_double(state)) ROW(4, near(curand_normal_double(state))) EXACT(curand(state) + 3) \
    ROW(4, near(curand_normal2_double(state).y)) ROW(4, near(-curand_normal_double(state))) \
    ROW(32, curand_log_normal_double(state, 1, 0.5)) ROW(32, curand_log_normal2_double(state, 1, 0.5).y) EXACT(curand(state) + 4)
OF_DOUBLES(xorwow) OF_DOUBLES(philox)
EXACT(curand_uniform2_double(philox).y) EXACT(curand_uniform4_double(philox).z) ROW(4, near(curand_normal4_double(philox).w))
ROW(32, curand_log_normal4_double(philox, 1, 0.5).z) EXACT(curand(philox) + 5)
#endif
