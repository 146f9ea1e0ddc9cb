// refuse: `k` -> `f` -> `pick`
static int one(void) { return 1; }
static int pick(void) { int (*chosen)(void) = one; return chosen(); }
int f(int i) { return pick(); }
