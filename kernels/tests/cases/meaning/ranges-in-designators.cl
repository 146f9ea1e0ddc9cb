// expect: 7 0 7 1 2 9 4
constant struct { int x, y; } s[9000] = { [1 ... 3].x = 7 };
__device__ int g[3][4] = { [0 ... 1][1 ... 2] = 1, [2] = { [0 ... 3] = 2 }, [2][3] = 9 };
__device__ int d[3] = { [0 ... 2] = CLK_LOCAL_MEM_FENCE * 0 + 4 };
kernel void k(global int *o) {
  o[0] = s[1 + o[9]].x; o[1] = s[2 + o[9]].y; o[2] = s[3 + o[9]].x;
  o[3] = g[0][2] + g[0][3] + g[1][0]; o[4] = g[2][0]; o[5] = g[2][3]; o[6] = d[0];
}
