// refuse: read through this cast
// generic: 5
typedef struct { int *shared; } Outer;
typedef struct { int *own; } Inner;
int first(void *any) { return **(int **)any; }
kernel void k(global int *out) {
    int mine = 5;
    Outer outer = { out };
    Inner inner = { &mine };
    out[0] = first(&inner) + first(&outer);
}
