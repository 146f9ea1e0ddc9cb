// expect: 8 8 8
// A view of a struct leaves its other objects their own spaces.
typedef struct {
    char tag[4];
    const int *data;
} H;
static const int tab[] = {1, 2, 3};
static int get(H h) { return h.data[1]; }
int f(int i) {
    int m[2] = {i, 5};
    H a = {"ab", tab}, b = {"cd", m};
    _Alignas(8) char raw[sizeof(H)];
    H *c = (H *)raw;
    c->tag[0] = 1;
    return get(a) + get(b) + c->tag[0];
}
