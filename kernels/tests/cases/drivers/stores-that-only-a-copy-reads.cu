// Each store is read only by the copy of its whole struct, and is then overwritten.
// expect: 20 21 22 23 24
struct Pair { int first; long second; };
struct Tagged { const int tag; int value; };
__device__ Pair in_global, global_copy;
__shared__ Pair in_shared, shared_copy;
__device__ int first_after(Pair copy, Pair *original) { original->first = 1; return copy.first; }

__global__ void k(int *out) {
    int zero = out[63];
    Pair own;
    Tagged tagged = { 1, 0 };
    in_global.first = 20 + zero;
    global_copy = in_global;
    in_global.first = 1;
    out[0] = global_copy.first;
    in_shared.first = 21 + zero;
    shared_copy = in_shared;
    in_shared.first = 1;
    out[1] = shared_copy.first;
    own.first = 22 + zero;
    Pair own_copy = own;
    own.first = 1;
    out[2] = own_copy.first;
    tagged.value = 23 + zero;
    Tagged tagged_copy = tagged;
    tagged.value = 1;
    out[3] = tagged_copy.value;
    in_global.first = 24 + zero;
    out[4] = first_after(in_global, &in_global);
}
