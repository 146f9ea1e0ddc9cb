// device: gpu
void clear(global int *values) { values[3] = 0; }
kernel void k() { clear(ITEMS); }
