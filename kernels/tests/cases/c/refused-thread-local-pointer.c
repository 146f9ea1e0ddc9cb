// refuse: `current` cannot hold a pointer
static _Thread_local int *current;
int f(int i) { current = &i; return *current; }
