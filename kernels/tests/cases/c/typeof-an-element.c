// expect: 9 10 11
// The space of a static array is no part of the type of an element.
static int a[3] = {1, 2, 3};
static struct S {
    int v;
} s[2] = {{4}, {5}};
int f(int i) {
    a[0]++;
    s->v++;
    __typeof__(*(a + 1)) t = *(a + 1);
    __typeof__(s->v) u = s->v;
    __typeof__((&s[1])->v) w = 2;
    return t + u + w;
}
