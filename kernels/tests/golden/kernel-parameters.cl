__attribute__((reqd_work_group_size(4, 1, 1)))
kernel void k(global int *restrict out, local int *shared, constant int *in, uchar small, float4 wide) {
  local int tile[4];
  tile[get_local_id(0)] = shared[0] + in[0];
  out[get_global_id(0)] = tile[get_local_id(0)] + small + wide.w + N;
}
kernel void none(void) { N = 0; }
