// expect: 1
kernel void k(global int *o) { int m=1; int *l[4]={[CLK_LOCAL_MEM_FENCE]=&m}; o[0]=*l[1]; }
