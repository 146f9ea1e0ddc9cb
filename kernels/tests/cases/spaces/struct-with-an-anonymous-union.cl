// expect: 4 7
typedef struct { const int *p; union { int whole; float real; }; } View;
int sum(View view) { return *view.p + view.whole; }
kernel void k(global int *o) {
    int mine = 2;
    o[0] = 1;
    View a = { o, { 3 } }, b = { &mine, { 5 } };
    o[0] = sum(a);
    o[1] = sum(b);
}
