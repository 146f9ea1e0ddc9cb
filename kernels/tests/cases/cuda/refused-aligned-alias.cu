// refuse: an alignment on a typedef
using Wide = int __attribute__((aligned(16)));
__global__ void k(int *out) { *out = alignof(Wide); }
