float square(float v) { return v * v; }
kernel void k(global float *data) { data[get_global_id(0)] = square(data[get_global_id(0)]); }
