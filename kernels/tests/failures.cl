// The kernels of the tests of failing events.

kernel void first(global int *out) { *out = FIRST; }
kernel void second(global int *out) { *out = SECOND; }
kernel void increment() { FIRST++, INITIALIZED[0]++; }
kernel void append(global int *out) { *out = *out * 10 + FACTOR; }
kernel void take(global int *out) { *out = RESIZED[0]++; }
kernel void scale() { FIRST *= FACTOR; }

kernel void slow(global int *out) {
  uint value = *out;
  for (int i = 0; i < ROUNDS; i++) value = value * value + i;
  *out = value == 0x12345678 ? 0 : 77;
}
