// refuse: variable number of arguments
// refuse: `f` -> `first`
static int first(int n, ...) { return n; }
int f(int i) { return first(i, 2); }
