// expect: 2 2 1 0 1 5 3
constant int a[100] = { 1, 2, 3 };
constant int n = &a[2] - &a[0];
constant int facts[] = { &a[2] - a, a != 0, !a, a + 1 > a, a ? 5 : 6 };
constant int *constant second = a + 1;
constant int *constant rows[] = { second + 1 };
kernel void k(global int *o) {
    o[0] = n;
    for (int i = 0; i < 5; i++) o[1 + i] = facts[i];
    o[6] = *rows[o[9]];
}
