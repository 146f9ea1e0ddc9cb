// expect: 1
constant int a[]={1,2};
constant int *constant r[]={a,(constant int*)-1};
kernel void k(global int *o) { o[0]=r[1+o[1]]==(constant int*)-1; }
