// expect: 7 9 11
struct pair { int a, b; };
static int sum(const int *p) { return p[0] + p[1]; }
static int first(const struct pair *p) { return p->a; }
int f(int i) {
    int *own = (int[]){ i, 2 };
    return sum((int[]){ 5, i }) + own[0] + first(&(struct pair){ own[1], 0 });
}
