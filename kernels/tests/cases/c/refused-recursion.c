// refuse: recursion
static int odd(int n);
static int even(int n) { return !n || odd(n - 1); }
static int odd(int n) { return n && even(n - 1); }
int f(int i) { return even(i); }
