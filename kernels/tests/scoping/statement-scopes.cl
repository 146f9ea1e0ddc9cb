kernel void k(global int *out) {
  for (int COUNT = 0; COUNT < 2; COUNT++) if (COUNT) out[0] += COUNT; else out[0] += 10;
  out[1] = COUNT;
  if (sizeof(enum { x = 20 })) out[2] = x; else out[2] = -x;
  out[3] = x;
  do { int x = 1; out[4] += x; } while (out[4] < x);
  switch (COUNT) { case 1 ? 7 : 8: x: out[5] = x; break; default: out[5] = -1; }
  { enum { COUNT = 1, AFTER = COUNT + 1 }; out[6] = AFTER; }
  { int COUNT = sizeof(COUNT), (x) = COUNT; out[7] = x; }
}
