// options: -symbols-check
__device__ int counts[4];

int find(const int *keys, int key) {
    int at = 0;
    while (keys[at] != key) at++;
    return at;
}

kernel void k(global int *out, global const int *keys) {
    for (int i = 0; i < 4; i++) out[i] += counts[i];
    atomic_inc(&counts[find(keys, 7)]);
}
