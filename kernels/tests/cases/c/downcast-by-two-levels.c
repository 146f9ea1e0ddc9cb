// expect: 1 2 3
// A struct is found from the address of its first member, and written through.
typedef struct {
    int kind;
} Base;
typedef struct {
    Base base;
    int w;
} Widget;
typedef struct {
    Widget widget;
    int *clicks;
} Button;
static int clicks;
static void click(Base *b) { ++*((Button *)b)->clicks; }
int f(int i) {
    Button b = {{{1}, 2}, &clicks};
    click(&b.widget.base);
    return clicks;
}
