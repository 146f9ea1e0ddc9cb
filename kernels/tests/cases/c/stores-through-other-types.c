// expect: 131 141 151
// C calls these undefined, but gcc runs them as they are written unless it optimises.
typedef struct { float weight, extra; } Pair;
typedef struct { int first, second; } Words;
typedef union { float *real; short *halves; } View;

static void copy_words(void *to, const void *from, int count) {
    int *words = to;
    const int *given = from;
    for (int w = 0; w < count; w++) words[w] = given[w];
}

static float after_store(float *real, Words *words) {
    *real = 1;
    words->first = 0x42c80000;
    return *real;
}

int f(int i) {
    Pair a = { 7 + 10 * i, 9 }, b = { 0, 0 }, c[2] = { { 0, 0 }, { 0, 0 } };
    copy_words(&b, &a, 2 + i / 3);
    float x[2] = { 1, 1 };
    View view = { x };
    view.halves[1 + i / 3] = 0x4170;
    return b.weight + b.extra + after_store(&c[0].weight, (Words *)(c + i / 3)) + x[0];
}
