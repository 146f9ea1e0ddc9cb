// Counts primes in a range, by their last digit. The symbols are declared in examples/all_devices.rs.

bool is_prime(uint n) {
    for (uint i = 0; i < symbol_len(DIVISORS) && DIVISORS[i] * DIVISORS[i] <= n; i++)
        if (n % DIVISORS[i] == 0) return false;
    return n > 1;
}

kernel void count_primes() {
    uint n = FIRST + get_global_id(0);
    if (is_prime(n)) atomic_inc(&COUNTS[n % 10]);
}
