__global__ void k(int *out) {
    int values[3] = { 1, 2, 3 };
    #pragma unroll
    for (int &value : values) value *= 2;
    #pragma unroll 2
    for (int i = 0, j = 5; i < j; i++) out[i] += values[i % 3];
    while (int left = out[0]--) {
        if (left == 3) continue;
        else if (left == 7) break;
        else out[1]++;
    }
    do out[2]++; while (out[2] < 4);
    switch (int n = out[3]; n + 1) {
    case 1: case 2: out[4] = n;
    default: goto end;
    }
    printf("%lld %zu\n", 1LL, sizeof(int));
end:
    if constexpr (sizeof(int) == 4) return;
}
