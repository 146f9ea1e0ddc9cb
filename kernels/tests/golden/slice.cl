int total(void) { int sum = 0; for (size_t i = 0; i < symbol_len(SLICE); i++) sum += SLICE[i]; return sum; }
kernel void with_length(global int *out) { *out = total(); }
kernel void without_length() { SLICE[get_global_id(0)] = 0; }
