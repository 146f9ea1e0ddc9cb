// refuse: both `global` and `private`
// refuse: it is `global` because of `o`
// refuse: it is `private` because of `&mine`
// generic: 2
kernel void k(global int *o) { int mine = 1; int *p = o; if (o[9]) p = &mine; *p = 2; }
