// expect: 1 2
__device__ char word[] = "symbol";
constant char *constant names[] = { "one", "two" };
kernel void k(global int *o) {
  int turns = 0;
  printf("%d%% %-8s|%5.2s|%s %s\n", turns++, word, names[turns++], o[9] ? "a" : "b", "literal");
  o[0] = 1; o[1] = turns;
}
