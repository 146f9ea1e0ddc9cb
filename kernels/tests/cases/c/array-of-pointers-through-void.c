// expect: 31 32 33
static int values[3] = { 1, 2, 3 }, *rows[3];
static void *any(const void *base, int i) { return ((void *const *)base)[i]; }
static int same(const void *base, int i) { return *((int *const *)base)[i]; }
int f(int i) {
    int *own[2] = { values, values + 2 };
    rows[i] = values + i;
    return *(int *)any(rows, i) + 10 * same(own, 1);
}
