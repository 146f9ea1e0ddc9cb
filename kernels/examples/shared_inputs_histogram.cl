// The second program of examples/shared_inputs.rs. It reads the same INPUT as the first, and the range that it found.

size_t bin(int value) { return (value - LOWEST) * symbol_len(BINS) / (HIGHEST - LOWEST + 1); }

kernel void count() {
    for (size_t i = get_global_id(0); i < symbol_len(INPUT); i += get_global_size(0)) atomic_inc(&BINS[bin(INPUT[i])]);
}
