// expect: 1 1 1 1
// Oclgrind leaves the result of printf unset. The first two calls stand where a statement could start.
kernel void k(global int *o) {
  int listed[] = { printf(" "), 5 };
  o[0] = listed[0] == 0;
  int failures = 0;
  for (; printf(" "); ) if (++failures == 3) break;
  o[1] = failures == 0;
  o[2] = (int)printf(" ") == 0;
  o[3] = (o[9] ? 7 : printf("\n")) == 0;
}
