// refuse: no unit defines `helper`
// refuse: `static`
// link: more/other.c
int helper(int);
int f(int i) { return helper(i); }
