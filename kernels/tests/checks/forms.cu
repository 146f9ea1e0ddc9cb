// As forms.cl. What fails in one of the library's functions is reported at the user's call.
#define CASE break; case __LINE__:

__device__ int before, table[4], after;
__constant__ int primes[4] = { 2, 3, 5, 7 }; constexpr int squares[4] = { 1, 4, 9, 16 };

template <class T, int N> struct Array {
    T cells[N];
    __device__ void set(int at, T value) { cells[at] = value; }
    __device__ T &operator[](int at) { return cells[at]; }
};

__device__ Array<int, 4> array;
__device__ struct { int first[4], after; } pair;
__device__ unsigned short halves[5];
__device__ void bump(int &cell) { cell += 99; }

__device__ int staged(int at) {
    __shared__ int tile[4];
    tile[3] = 0;
    return tile[at];
}

__global__ void k(int *out, int which, int i) {
    extern __shared__ int scratch[];
    Array<int, 4> own = {};
    switch (which) {
    default:
    CASE table[i] = 99; // out-of-bounds write: index 4 of `table`, whose length is 4
    CASE out[0] = primes[i]; // out-of-bounds read: index 4 of `primes`, whose length is 4
    CASE scratch[i] = 99; // index 4 of `shared_memory`, whose length is 4
    CASE array.set(i, 99); // 9: out-of-bounds write: index 4 of `this->cells`, whose length is 4
    CASE own.set(i, 99); // 9: out-of-bounds write: index 4 of `this->cells`, whose length is 4
    CASE bump(table[i]); // out-of-bounds reference: index 4 of `table`, whose length is 4
    CASE bump(out[i]); // 16: out-of-bounds write through `cell`: index 4 of `out`, whose length is 4
    CASE bump(pair.first[i]); // out-of-bounds reference: index 4 of `pair.first`, whose length is 4
    CASE bump(own.cells[i]); out[0] = own.cells[0]; // out-of-bounds reference: index 4 of `own.cells`, whose length is 4
    CASE own[i] = 99; out[0] = own[0] + own[i]; // 10: out-of-bounds reference: index 4 of `this->cells`, whose length is 4
    CASE { Array<int, 4> rows[4] = { 5 }; rows[i].set(1, 99); out[0] = rows[i][0] + rows[0][1]; } // out-of-bounds reference: index 4 of `rows`, whose length is 4
    CASE { __shared__ int tile[4]; tile[0] = tile[3] = 0; bump(tile[i]); out[0] = tile[0]; } // out-of-bounds reference: index 4 of `tile`, whose length is 4
    CASE { const int &square = squares[i]; out[0] = square; } // out-of-bounds reference: index 4 of `squares`, whose length is 4
    CASE { const int *p = squares; out[0] = p[i]; } // out-of-bounds read through `p`: index 4 of `squares`, whose length is 4
    CASE { std::array<int, 4> all = { 5 }; out[0] = all[i]; } // out-of-bounds reference by `operator[]`: index 4 of an array whose length is 4
    CASE { float4 lanes[4]; lanes[i].y = 1; } // out-of-bounds reference: index 4 of `lanes`, whose length is 4
    CASE out[0] = &own.cells[4] - &own.cells[i] + table[i]; // out-of-bounds read: index 4 of `table`, whose length is 4
    CASE atomicCAS(halves + 1 + i, 0, 99); // out-of-bounds write by `atomicCAS`: index 5 of `halves`, whose length is 5
    CASE out[0] = staged(i); // 21: out-of-bounds read: index 4 of `tile`, whose length is 4
    CASE atomicAdd(&out[i], 99); // out-of-bounds write: index 4 of `out`, whose length is 4
    CASE atomicAdd((float *)out + i, 1.0f); // out-of-bounds write by `atomicAdd`: index 4 of `out`, whose length is 4
    CASE out[0] = __ldg(out + i); // index 4 of `out`, whose length is 4
    CASE memset(out, 1, i < 4 ? 16 : 0); memset(out + 4, 1, i - 3); // out-of-bounds write by `memset`: index 16 of `out`, whose length is 16
    }
}

__global__ void neighbours(int *out) { *out = before | after | pair.after; }
