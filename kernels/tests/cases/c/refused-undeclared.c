// refuse: `min` is not declared here
// link: more/own-min.c
int f(int i) { return min(i, 1); }
