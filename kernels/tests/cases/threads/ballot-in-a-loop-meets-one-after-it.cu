// Half of the lanes go round again, while the others are at the next ballot.
// groups: 2
// items: 64
// expect: 0 0
__global__ void k(int *out) {
    int t = threadIdx.x;
    int r = 0;
    int l = t % 32;
    for (int i = 0; i < (l < 16 ? 2 : 1); i++) r += __popc(__ballot_sync(~0u, 1));
    if (l >= 16) r += __popc(__ballot_sync(~0u, 1));
    if (r != 64) atomicAdd(out, 1);
}
