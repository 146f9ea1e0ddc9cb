// expect: 99 5
// launches: 3
static const int table[] = { 5, 6 };
static const char *cursor = "abc";
static const int *never_moved = table;
kernel void k(global int *o) { o[0] = *cursor++; o[1] = *never_moved; }
