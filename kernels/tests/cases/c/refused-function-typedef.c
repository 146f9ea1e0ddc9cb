// refuse: declared through a typedef
typedef int Function(int);
static Function next;
int f(int i) { return next(i); }
static int next(int i) { return i + 1; }
