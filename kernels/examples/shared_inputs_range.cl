// The first program of examples/shared_inputs.rs, which declares the symbols.

kernel void find_range() {
    atomic_min(&LOWEST, INPUT[get_global_id(0)]);
    atomic_max(&HIGHEST, INPUT[get_global_id(0)]);
}
