// Counts the different Collatz peaks in each work-group. The symbols are declared in examples/scratch.rs.

kernel void find_peaks() {
    uint n = get_global_id(0) + 1;
    PEAK = n;
    for (; n != 1; n = n % 2 ? 3 * n + 1 : n / 2) PEAK = max(PEAK, n);
}

// Whether no work-item of this group has brought the value before.
bool is_new(uint value) {
    uint bit = 1u << value % 32;
    return !(atomic_or(&SEEN[value / 32], bit) & bit);
}

// Each work-item finds the PEAK that it left in the launch before.
kernel void count_peaks(global uint *counts) {
    for (size_t i = get_local_id(0); i < symbol_len(SEEN); i += get_local_size(0)) SEEN[i] = 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (is_new(PEAK)) atomic_inc(&counts[get_group_id(0)]);
}
