// expect: 11 7 3 4 8 9 5
typedef struct { int a, b; } Pair;
int sum(const int *p) { return p[0] + p[1]; }
int second(const Pair *p) { return p->b; }
int follow(int *const *p) { return *p[1]; }
kernel void k(global int *o) {
  o[2] = 3;
  o[3] = 4;
  o[0] = sum((int[]){ 5, 6 });
  o[1] = sum(o + 2);
  o[4] = second(&(Pair){ 7, 8 });
  o[5] = follow((int *[]){ &(int){ 1 }, &(int){ 9 } });
  o[6] = follow((int *[]){ o, o + 3 }) + 1;
}
