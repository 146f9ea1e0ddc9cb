// expect: 194 196 198
struct entry { const char *name; int uses; };
static struct entry changing[] = { { "a", 1 }, { "b", 2 }, { "c", 3 } };
static const struct entry fixed[] = { { "a", 1 }, { "b", 2 }, { "c", 3 } };
static int initial(const void *entry) { const char *const *name = entry; return **name; }
int f(int i) { changing[i].uses++; return initial(&changing[i]) + initial(&fixed[i]); }
