// refuse: keep an offset in the integer
__global__ void k(int *out) {
  __shared__ int own;
  union { int *pointer; size_t address; } both = {&own};
  *(int *)__shfl_sync(1, both.address, 0) = (size_t)out + 1 != 0;
  *out = own;
}
