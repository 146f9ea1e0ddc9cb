kernel void k(global int *out) {
  int i = 0;
  do { out[i] = N > i ? N : -N; } while (++i < 2);
  while (i < 4) { if (ZERO) break; else if (N & 1) { i++; continue; } i += 2; }
  switch (N) { case 0: out[2] = 1; case 1 + 1: break; default: out[2] = ((void)ZERO, N); }
  out[3] = ({ __typeof__(N + 0) twice = 2 * N; twice; });
}
