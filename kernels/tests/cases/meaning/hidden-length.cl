// expect: 8
constant int t[2][2]={1,2,3,4};
enum {L=CLK_GLOBAL_MEM_FENCE};
typedef int Row[L];
kernel void k(global int *o) { enum {L=5}; constant Row *p=t; o[0]=sizeof *p; }
