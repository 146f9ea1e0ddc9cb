// A copy of an object's first part leaves the rest as it was.
// expect: 77 5 77 6 77 7
typedef struct { int cells[3]; } Part;
typedef struct { Part first; int rest, more; } Whole;
static void copy(Part *to, const Part *from) { *to = *from; }

kernel void k(global int *out) {
    int zero = out[63];
    Whole a, b;
    b.first.cells[0] = 77, a.rest = 5 + zero;
    a.first = b.first;
    out[0] = a.first.cells[0], out[1] = a.rest;

    Whole c, d;
    d.first.cells[0] = 77, c.rest = 6 + zero;
    copy(&c.first, &d.first);
    out[2] = c.first.cells[0], out[3] = c.rest;

    Whole to[2], from[2];
    from[0].rest = 77, to[1].rest = 7 + zero;
    to[0] = from[0];
    out[4] = to[0].rest, out[5] = to[1].rest;
}
