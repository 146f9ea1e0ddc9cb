// Factorises by look-up. SMALLEST_FACTOR and FAMILIES are symbols, declared in examples/big_tables.rs.

uint largest_factor(uint n) {
    while (SMALLEST_FACTOR[n] != n) n /= SMALLEST_FACTOR[n];
    return n;
}

// The largest prime that divides any number of this work-item's row.
kernel void largest_in_family(global uint *out) {
    size_t row = get_global_id(0);
    uint largest = 0;
    for (size_t i = 0; i < symbol_len(FAMILIES[row]); i++) largest = max(largest, largest_factor(FAMILIES[row][i]));
    out[row] = largest;
}
