// The kernels of the model test. Each reads and writes a different set of symbols.

kernel void bump(uint index) { A[index % 8] += K[index % 4]; }

void mix_into(global uint *to, uint value) { *to = *to * 31 + value; }

kernel void fold(uint index) { mix_into(&B[index % 8], A[(index + 1) % 8] + K[0]); }

kernel void spill(uint index) { BIG[index % 8] ^= B[index % 8] + K[3]; }

kernel void look(global uint *seen) {
  for (int i = 0; i < 8; i++) mix_into(seen, A[i] + 3 * B[i] + 5 * K[i % 4] + 7 * BIG[i]);
}

#ifdef POINTERS
kernel void aim(global uint *at) { TARGET = at; }

kernel void poke(uint value) {
  if (TARGET) mix_into(TARGET, value);
}
#endif
