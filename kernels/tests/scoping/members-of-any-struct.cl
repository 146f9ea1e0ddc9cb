struct Outer { struct Inner { int TABLE; } COUNT; enum { x = 11 } kind; union { int GRID; float LIMITS; }; };
int sum(struct Outer COUNT, int (*TABLE)[2]) { return COUNT.COUNT.TABLE + (*TABLE)[1] + LIMITS[1]; }
kernel void k(global int *out) {
  struct Outer o = { .COUNT.TABLE = COUNT, .GRID = GRID[0][1] };
  int pair[2] = { 0, 100 };
  out[0] = sum(o, &pair); out[1] = o.GRID; out[2] = x;
}
