// expect: 3 12 1 7
constant int LENGTH = 3;
constant float HALF = 0.5f;
constant int *constant address = &LENGTH;
int twice(void) { static const int N = 2; int a[N * 3] = { 0 }; static constant int M = 1; return sizeof a / 4 + M; }
kernel void k(global int *o) { int a[LENGTH]; o[0] = *address; o[1] = sizeof a; o[2] = 2 * *&HALF; o[3] = twice(); }
