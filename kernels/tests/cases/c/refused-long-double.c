// refuse: `long double`
int f(int i) { long double x = i; return x; }
