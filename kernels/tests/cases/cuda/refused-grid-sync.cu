// refuse: whole grid
#include <cooperative_groups.h>
__global__ void k(int *out) { cooperative_groups::this_grid().sync(); }
