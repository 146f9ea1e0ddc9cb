// expect: 1 1 1 1 1 3 3 3 3 3 3 2
// A symbol that is passed by value, and a constant that is folded, keep their types.
typedef enum { A, B } Unnamed;
enum Named { C, D };
#define KIND(type, number) __attribute__((overloadable)) int kind(type value) { return number; }
KIND(signed char, 1) KIND(char, 2) KIND(Unnamed, 3) KIND(enum Named, 3) KIND(int, 4) KIND(uint, 5)
__constant__ signed char small = -1, row[200] = { 1 };
__constant__ Unnamed unnamed = B, table[2][2];
__constant__ enum Named named = D;
__constant__ char plain;
const signed char folded = 2;
const Unnamed folded_unnamed = B;
constant enum Named lifted = D;
int helper(void) { return kind((named)); }
kernel void k(global int *o) {
    o[0] = kind(small), o[1] = kind(row[1]), o[2] = kind(row[get_global_id(0)]), o[3] = kind(*row), o[4] = kind(folded);
    o[5] = kind(unnamed), o[6] = kind(table[1][1]), o[7] = kind(1[table][0]), o[8] = helper();
    o[9] = kind(folded_unnamed), o[10] = kind(lifted), o[11] = kind(plain);
}
