// Five kernels that are governed by integer settings, for benches/symbols. Every contender builds this one text, in
// OpenCL C or in CUDA, after it has defined:
//
//   KERNEL(name)  The head of a kernel, with `in`, `out` and `seed`
//   ITEM          The work-item's index
//   SET(name)     A setting's value
//   WIDE          An unsigned integer of 64 bits

KERNEL(filter) {
  int x = ITEM % SET(side), y = ITEM / SET(side);
  float sum = seed;
  for (int down = -SET(radius); down <= SET(radius); down++)
    for (int across = -SET(radius); across <= SET(radius); across++)
      sum += in[min(max(y + down, 0), SET(side) - 1) * SET(side) + min(max(x + across, 0), SET(side) - 1)];
  out[ITEM] = sum;
}

KERNEL(stencil) {
  int n = SET(edge), x = ITEM % n, y = ITEM / n % n, z = ITEM / (n * n);
  float sum = seed;
  for (int k = -1; k <= 1; k++)
    for (int j = -1; j <= 1; j++)
      for (int i = -1; i <= 1; i++) sum += in[((z + k + n) % n * n + (y + j + n) % n) * n + (x + i + n) % n];
  out[ITEM] = sum;
}

// The centres are the first points.
KERNEL(nearest) {
  int first = ITEM % (SET(items) / SET(dimensions)) * SET(dimensions);
  float least = 1000;
  for (int centre = 0; centre < SET(centres); centre++) {
    float sum = 0;
    for (int axis = 0; axis < SET(dimensions); axis++) {
      float step = in[first + axis] - in[centre * SET(dimensions) + axis];
      sum += step * step;
    }
    least = sum < least ? sum : least;
  }
  out[ITEM] = least + seed;
}

KERNEL(power) {
  WIDE result = 1, base = ITEM + seed;
  for (int exponent = SET(exponent); exponent; exponent >>= 1) {
    if (exponent & 1) result = result * base % SET(modulus);
    base = base * base % SET(modulus);
  }
  out[ITEM] = result % 1000;
}

KERNEL(stream) {
  if (ITEM < SET(items)) out[ITEM] = in[ITEM] + seed;
}
