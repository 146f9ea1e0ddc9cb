// Throws darts at a quarter of a circle. The symbols and `Generator` are declared in examples/monte_carlo.rs.

// A linear congruential generator modulo 2^64, of which only the high bits are fit for use.
uint next(Generator *generator) {
    generator->state = generator->state * 6364136223846793005UL + generator->increment;
    return generator->state >> 32;
}

// Each work-item goes on from where its generator stopped in the launch before.
kernel void throw_darts(uint darts) {
    Generator generator = GENERATORS[get_global_id(0)];
    uint hits = 0;
    for (uint dart = 0; dart < darts; dart++) {
        ulong x = next(&generator) >> 1, y = next(&generator) >> 1;
        hits += x * x + y * y < 1UL << 62;
    }
    GENERATORS[get_global_id(0)] = generator;
    atomic_add(&HITS, hits);
}
