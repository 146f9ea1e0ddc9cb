int last(void) { return LARGE[symbol_len(LARGE) - 1]; }
kernel void k(global int *out) { LARGE[get_global_id(0)] = last(); *out = sizeof LARGE; }
