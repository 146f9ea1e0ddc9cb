void advance(size_t i) { STATE.n[i] += STATE.a; }
kernel void k() { if (get_global_id(0) < symbol_len(STATE.n)) advance(get_global_id(0)); }
