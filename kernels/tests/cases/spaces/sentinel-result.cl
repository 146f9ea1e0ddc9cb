// expect: 1
int *find(int *p,int n){ return n? p:(int*)-1; }
kernel void k(global int *o) { o[0]= find(o,o[1])==(int*)-1; }
