// expect: 1 2 3 10 20 1 108
constant int t[] = { 1 };
int __attribute__((overloadable)) where(global const int *p) { return 1; }
int __attribute__((overloadable)) where(private const int *p) { return 2; }
int __attribute__((overloadable)) where(constant int *p) { return 3; }
int __attribute__((overloadable)) kind(const int *p) { return 10; }
int __attribute__((overloadable)) kind(const float *p) { return 20; }
int ask(const int *p) { return where(p); }
int initial(const int *p) { return __func__[0] + sizeof __func__ - 5; }
kernel void k(global int *o) {
  int mine = 0, *p = o;
  o[0] = ask(o); o[1] = ask(&mine); o[2] = ask(t);
  o[3] = kind(o); o[4] = kind((global float *)o);
  o[5] = _Generic(p, int *: 1, default: 2);
  o[6] = (initial(o) + initial(&mine)) / 2;
}
