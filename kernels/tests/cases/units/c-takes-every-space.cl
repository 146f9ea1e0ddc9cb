// expect: 0 0 3 7 11 15
// link: more/sum.c
int sum(const int *values, int count);
constant int fixed[] = { 7, 8 };
kernel void k(global int *o) {
    local int near[2];
    int own[] = { 1, 2 };
    near[0] = 5, near[1] = 6, o[8] = 3, o[9] = 4;
    o[2] = sum(own, 2);
    o[3] = sum(o + 8, 2);
    o[4] = sum(near, 2);
    o[5] = sum(fixed, 2);
}
