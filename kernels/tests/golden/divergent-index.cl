// device: gpu
kernel void small(global float *out) { out[get_global_id(0)] = TABLE[get_global_id(0)]; }
kernel void wide(global int *out) { out[get_global_id(0)] = WIDE[get_local_id(0)]; }
kernel void branch(global float *out) { int i = 0; if (get_global_id(0) == 0) i = 1; *out = TABLE[i]; }
