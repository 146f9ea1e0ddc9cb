// refuse: which address space this integer points to
ulong same(ulong address) { return address; }
kernel void k(global int *out) {
    int mine = 7, *p = out;
    *p = 1;
    p = (int *)same((ulong)&mine);
    out[1] = *p;
}
