kernel void k(global int *same) { BUFFER[0] += same[0]; same[1] = symbol_len(BUFFER); }
