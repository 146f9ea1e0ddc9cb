kernel void k(global int *out) {
  for (int row = 0; row < symbol_len(ROWS); row++) out[row] = ROWS[row][symbol_len(ROWS[row]) - 1];
}
