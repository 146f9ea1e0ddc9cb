// expect: 20 30 1
// launches: 2
// host: cell=22
typedef struct { const int *from; int *to; } Move;
static const int steps[] = { 10, 11, 20, 30 };
__device__ int cell;
__device__ Move moves[2] = { { steps + 2, &cell } };
static Move advanced(Move move) { Move next = move; next.from++; return next; }
kernel void k(global int *o) {
    Move mine = moves[0];
    moves[1] = advanced(mine);
    *moves[1].to += steps[1];
    o[0] = *mine.from;
    o[1] = *moves[1].from;
    o[2] = mine.to == moves[1].to;
}
