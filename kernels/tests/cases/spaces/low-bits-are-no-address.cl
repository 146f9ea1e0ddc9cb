// expect: 1
kernel void k(global int *o) { int m[2]={1,1}; size_t a[1]={(size_t)m}; o[0]=*(int*)(a[0]+((size_t)o&3)); }
