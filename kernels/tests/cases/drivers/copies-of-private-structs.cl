// expect: 1 2 3 1 1 5 1 4 7 9 5 1 7 3 3 3
typedef struct { float x, y, z; } Point;
Point scaled(Point p, float factor) { p.x *= factor; return p; }
float before_change(Point copy, Point *original) { original->x = 100; return copy.x; }
float copied_first(Point *p) { Point copy = *p; p->x = 100; return copy.x; }
float through_pointer(Point *p) { return before_change(*p, p); }
float before_far_change(Point copy, global Point *original) { original->x = 100; return copy.x; }
void swap(Point *a, Point *b) { Point kept = *a; *a = *b; *b = kept; }

kernel void k(global int *out) {
    int zero = out[63];
    Point p = { 1 + zero, 2, 3 }, q = scaled(p, 2);
    out[0] = p.x;
    out[1] = q.x;
    out[2] = q.z;
    out[3] = before_change((p), &p);
    p.x = 1;
    out[4] = copied_first(&p);
    Point pair[2] = { { 1 + zero, 2, 3 }, { 5, 6, 4 + zero } };
    swap(pair, pair + 1);
    out[5] = pair[0].x;
    out[6] = pair[1].x;
    out[7] = ((float *)pair)[2];
    global uchar *bytes = (global uchar *)out;
    *(global Point *)(bytes + 64) = (Point){ 7, 8, 9 };
    Point far = *(global Point *)(bytes + 64);
    out[8] = far.x;
    out[9] = far.z;
    out[10] = through_pointer(pair);
    out[11] = before_change(pair[1 + zero], pair + 1);
    out[12] = before_far_change(*(global Point *)(out + 16), (global Point *)(out + 16));
    Point source;
    source.x = 3 + zero;
    Point initialised = source, assigned;
    assigned = source;
    struct { int tag; Point at; } listed = { 1, source };
    source.x = 100;
    out[13] = initialised.x;
    out[14] = assigned.x;
    out[15] = listed.at.x;
}
