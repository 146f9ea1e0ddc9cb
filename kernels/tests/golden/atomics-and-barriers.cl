kernel void count() { atomic_inc(&N); }
kernel void share(global int *out) {
  if (get_local_id(0) == 0) N = 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[get_global_id(0)] = N;
}
