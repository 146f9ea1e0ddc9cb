// expect: 5 6 2
kernel void k(global int *o) {
  int mine[2] = { 5, 6 }, turns = 0;
  for (int *to = o, *from = mine, n = 2; n--; to++, from++) if (n >= 0) *to = *from, turns++; else break;
  o[2] = turns;
}
