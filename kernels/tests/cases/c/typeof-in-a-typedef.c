// expect: 5 6 7
// The space of a static variable is no part of its type.
static int g = 5;
typedef __typeof__(g) G;
int f(int i) {
    typedef __typeof__(g) T;
    T b = g++;
    G c = b;
    return c;
}
