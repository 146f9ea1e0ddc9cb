// expect: 1107 1107 1107
// link: more/namesake-types.c
struct item { int key, value; };
struct text { const char *start; };
struct level { enum { LOW, HIGH } of; };
int other(void);
int f(int i) {
    struct item item = { 1, 2 };
    struct text text = { "\1" };
    struct level level = { HIGH };
    return item.key * 1000 + *text.start * level.of * 100 + other();
}
