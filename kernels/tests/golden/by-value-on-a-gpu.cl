// device: gpu
float total(void) { float sum = 0; for (int i = 0; i < symbol_len(TABLE); i++) sum += TABLE[i]; return sum; }
kernel void k(global float *out) { out[get_global_id(0)] = GAIN * total() + KNOBS.b.x; }
