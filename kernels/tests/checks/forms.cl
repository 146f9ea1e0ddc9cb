// Each case is right for `i` of 3, and goes just too far for 4. Its comment has the message that must then be given.
// `out` and `scratch` have 4 elements.
#define CASE break; case __LINE__:

typedef struct { int first[4], after; } Pair;
typedef struct __attribute__((packed)) { char tag; int values[4]; } Packed;
typedef struct { int count, rest[1]; } Open;
typedef struct { int *cells; } View;
typedef struct { int a, b; } Two;

__device__ int before, table[4], after;
__device__ Pair pair;
__device__ Two twos[4];
constant int primes[4] = { 2, 3, 5, 7 }, squares[4] = { 1, 4, 9, 16 }, single = 8;

int load(const int *from, int at) { return from[at]; }
void store(int *to, int at) { to[at] = 99; }
int *element(int *cells, int at) { return cells + at; }
void poke(View view, int at) { view.cells[at] = 99; }
Pair made(void) { Pair own = { { 1, 2, 3, 4 } }; return own; }
constant int *digits(void) { static constant int all[4] = { 3, 1, 4, 1 }; return all; }
constant int *late(void);

kernel void k(global int *out, local int *scratch, constant int *given, int which, int i) {
    local int tile[4][4], row[4];
    int own[4] = { 0 };
    Packed packed = { 0 };
    scratch[3] = tile[3][0] = tile[0][3] = row[3] = 0;
    switch (which) {
    default:
    CASE out[i] = 99; // out-of-bounds write: index 4 of `out`, whose length is 4
    CASE out[3 - i] += 99; // out-of-bounds write: index -1 of `out`, whose length is 4
    CASE (*(out + i))++; // out-of-bounds write: index 4 of `out`, whose length is 4
    CASE out[0] = out[i]; // out-of-bounds read: index 4 of `out`, whose length is 4
    CASE out[0] = i[given]; // out-of-bounds read: index 4 of `given`, whose length is 4
    CASE table[i] = 99; // out-of-bounds write: index 4 of `table`, whose length is 4
    CASE pair.first[i] = 99; // out-of-bounds write: index 4 of `pair.first`, whose length is 4
    CASE twos[i] = (Two){ 99, load(out, 0) }; // out-of-bounds write: index 4 of `twos`, whose length is 4
    CASE { Two two = twos[i]; out[0] = two.a; } // out-of-bounds read: index 4 of `twos`, whose length is 4
    CASE out[0] = primes[i]; // out-of-bounds read: index 4 of `primes`, whose length is 4
    CASE { constant int *p = primes; out[0] = p[i]; } // out-of-bounds read through `p`: index 4 of `primes`, whose length is 4
    CASE out[0] = *&squares[i] * load(squares, 1); // out-of-bounds read: index 4 of `squares`, whose length is 4
    CASE out[0] = (&single)[i - 3]; // out-of-bounds read: index 1 of `single`, whose length is 1
    CASE out[0] = digits()[i]; // out-of-bounds read: index 4 of `all`, whose length is 4
    CASE out[0] = late()[3 - i]; // out-of-bounds read: index -1 of `cubes`, whose length is 4
    CASE out[0] = vload2(0, primes + i - 1).y; // out-of-bounds read: index 4 of `primes`, whose length is 4
    CASE out[0] = load(primes, i) + load(own, 0); // 16: out-of-bounds read through `from`: index 4 of `primes`, whose length is 4
    CASE own[i] = 99; // out-of-bounds write: index 4 of `own`, whose length is 4
    CASE out[0] = *&own[i + 1 - (i == 3)]; // out-of-bounds subscript: index 5 of `own`, whose length is 4
    CASE out[0] = packed.values[i]; // out-of-bounds read: index 4 of `packed.values`, whose length is 4
    CASE out[0] = made().first[i]; // out-of-bounds read: index 4 of an array whose length is 4
    CASE out[0] = tile[0][i]; // out-of-bounds read: index 4 of `tile[...]`, whose length is 4
    CASE out[0] = tile[i][0]; // out-of-bounds read: index 4 of `tile`, whose length is 4
    CASE out[0] = scratch[i]; // out-of-bounds read: index 4 of `scratch`, whose length is 4
    CASE { local int *p = row; p[i] = 99; } // out-of-bounds write through `p`: index 4 of `row`, whose length is 4
    CASE { global int *p = table; p[i] = 99; } // out-of-bounds write through `p`: index 4 of `table`, whose length is 4
    CASE *element(out, i) = 99; // out-of-bounds write: index 4 of `out`, whose length is 4
    CASE ((global Open *)out)->rest[i - 1] = 99; // out-of-bounds write: index 2 of `out`, whose length is 2
    CASE ((global int2 *)out)[i / 2].y = 99; // out-of-bounds write: index 2 of `out`, whose length is 2
    CASE ((global int2 *)out + i / 2)->yx += ((global int4 *)out)->z; // out-of-bounds write: index 2 of `out`, whose length is 2
    CASE out[0] = (int[]){ 1, 2, 3, 4 }[i]; // out-of-bounds read: index 4 of an array whose length is 4
    CASE { global int *p = i < 4 ? out : 0; *p = 99; } // write through the null pointer `p`
    CASE atomic_add(&table[i], 99); // out-of-bounds write: index 4 of `table`, whose length is 4
    CASE out[0] = atomic_xchg(out + i, 99); // out-of-bounds write: index 4 of `out`, whose length is 4
    CASE vstore2((int2)99, 1, out + i - 3); // out-of-bounds write: index 4 of `out`, whose length is 4
    CASE out[0] = vload4(i - 3, out).x; // out-of-bounds read: index 4 of `out`, whose length is 4
    CASE frexp(8.0f, out + i); // out-of-bounds write: index 4 of `out`, whose length is 4
    CASE out[0] = load(out, i); // 16: out-of-bounds read through `from`: index 4 of `out`, whose length is 4
    CASE store(table, i); // 17: out-of-bounds write through `to`: index 4 of `table`, whose length is 4
    CASE store(row, i); // 17: out-of-bounds write through `to`: index 4 of `row`, whose length is 4
    CASE poke((View){ out }, i); // 19: write through `view.cells` outside all live memory, so the pointer is dangling or out of bounds: it would be index 4 of `out`, whose length is 4
    }
}

constant int cubes[4] = { 1, 8, 27, 64 };
constant int *late(void) { return cubes; }

kernel void neighbours(global int *out) { *out = before | after | pair.after; }
