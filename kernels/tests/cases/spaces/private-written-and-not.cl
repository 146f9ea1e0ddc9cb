// expect: 3 4
typedef struct { int *at; } Cursor;
int *same(int *p) { return p; }
void add(private int *p) { ++*p; }
void add_through(private int *private *pp) { ++**pp; }
kernel void k(global int *o) {
    int mine = 0, *p = &mine;
    Cursor cursor = { p };
    add(same(&mine));
    add_through(&p);
    add(cursor.at);
    o[0] = mine;
    *same(o + 1) = 4;
}
