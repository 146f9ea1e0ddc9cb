// expect: 1
int rd(size_t a){ return *(int*)a; }
const int t[]={0};
int first(const int *p){return *p;}
kernel void k(global int *o) { int m=1; if((size_t)o&3) return; o[0]=rd((size_t)&m)+first(t); }
