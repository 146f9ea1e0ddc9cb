// expect: 321 121 8 1923 1 1 2 2 1753 481 4 321 4231 321 123 12 1111 2 221
// Each object adds its digit to a log when it ends, and a copy has the next digit.
struct Noted {
    int *log, digit;
    __device__ Noted(int *log, int digit) : log(log), digit(digit) {}
    __device__ Noted(const Noted &other) : log(other.log), digit(other.digit + 1) {}
    __device__ ~Noted() { *log = *log * 10 + digit; }
    __device__ int get() const { return digit; }
};
struct Pair { Noted first, second; };
struct Outer : Noted { Noted member; __device__ Outer(int *log) : Noted(log, 1), member(log, 2) {} __device__ ~Outer(); };
__device__ Outer::~Outer() { if (*log) return; *log = 3; }
__device__ Noted make(int *log, int digit) { return Noted(log, digit); }
__device__ Noted named(int *log) { Noted own(log, 4); own.digit++; return own; }
__device__ int by_value(Noted noted) { return noted.digit += 2; }
__device__ int early(int *log, int leaves) {
    Noted first(log, 1);
    if (leaves) return *log + 7;
    Noted second(log, 2);
    return *log;
}

__global__ void k(int *out) {
    { Noted a(out, 1), b(out, 2); { Noted c(out, 3); } }
    out[2] = early(out + 1, 1) + early(out + 1, 0);
    for (int i = 1; i < 9; i++) {
        Noted each(out + 3, i);
        if (i == 1) continue;
        switch (i) { case 2: { Noted inner(out + 3, 9); break; } }
        if (i == 3) break;
    }
    out[5] = Noted(out + 4, 1).get() + out[4];
    out[7] = out[63] && Noted(out + 6, 1).get() ? 0 : make(out + 6, 2).get();
    { Noted made = make(out + 8, 3), kept = named(out + 8); const Noted &bound = Noted(out + 8, 7); out[8] = 1; }
    { Noted given(out + 9, 1); out[10] = by_value(given); by_value(Noted(out + 9, 6)); }
    { Outer outer(out + 11); }
    { Pair pair = { { out + 12, 1 }, { out + 12, 3 } }, copy = pair; }
    { Noted row[3] = { { out + 13, 1 }, { out + 13, 2 }, { out + 13, 3 } }; }
    int rounds = 0;
again:
    Noted last(out + 14, ++rounds);
    if (rounds < 3) goto again;
    out[15] = out[14];
    while (Noted(out + 16, 1).get() && out[16] < 100) {}
    { Noted chosen = out[63] ? Noted(out + 17, 1) : make(out + 17, 2); }
    { Noted held(out + 18, 1); auto lambda = [held] { return held.digit; }; out[18] = lambda(); }
}
