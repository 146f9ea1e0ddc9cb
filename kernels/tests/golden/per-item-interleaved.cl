// device: gpu
kernel void k(int n) { for (int i = 0; i < 4; i++) ITEMS[i] = ITEMS[(i + n) % 4] + 1; }
