// refuse: which address space
kernel void k(global int *o) { int m[1]={0}; size_t a=(size_t)m; for(int i=0;i<2;i++){ *(int*)a=7; a=(size_t)o; } int *q=o+1; *q=8; }
