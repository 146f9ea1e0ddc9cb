// expect: 1 97 0 3 1 2 2 98 100 20 -1 98 1 98
typedef struct { char tag; int value; } Tagged;
typedef struct { char name[4]; } Name;
kernel void k(global int *out) {
    int zero = out[63];
    unsigned char px[4] = { 1, 2, 3, 4 };
    const char text[] = "abc", braced[8] = { "a" }, exact[2] = "\377b";
    char rows[2][2] = { { 1, 2 }, { 3, 4 } };
    bool flags[] = { true, false, true };
    char4 lanes[2] = { { 1, 2, 3, 4 }, (char4)(2) };
    Tagged tagged[2] = { { .value = 2 }, { 3, 4 } };
    struct { int n; char a[4], b[4]; } words = { zero, "ab", .b = "cd" };
    struct { int n; char a[20]; } many = { zero, { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20 } };
    Name name = { "ab" };
    out[0] = px[zero];
    out[1] = text[zero];
    out[2] = braced[zero + 5];
    out[3] = rows[zero + 1][zero];
    out[4] = flags[zero];
    out[5] = lanes[zero].y;
    out[6] = tagged[zero].value;
    out[7] = words.a[zero + 1];
    out[8] = words.b[zero + 1];
    out[9] = many.a[zero + 19];
    out[10] = exact[zero];
    out[11] = exact[zero + 1];
    out[12] = (char[20]){ 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18 }[zero];
    out[13] = name.name[zero + 1];
}
