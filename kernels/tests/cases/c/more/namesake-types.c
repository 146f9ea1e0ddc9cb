struct text { char *start; };
struct level { enum { HIGH, LOW } of; };
int other(void) {
    struct list { struct item *first; };
    struct item { int value, key; } item = { 7, 9 };
    struct list list = { &item };
    char own[1];
    struct text text = { own };
    struct level level = { HIGH };
    *text.start = level.of;
    return list.first->value + *own;
}
