
// The end of the generated file. Above it are the rows, `rows`, which points to each, and their `lengths`.

float wrapped(__constant float *row, int length, uint column) { return row[column % length]; }

float drop_after(__constant float *row, int length, uint column) {
  return wrapped(row, length, column) - wrapped(row, length, column + 1);
}

__kernel void look_up(__global const uint *queries, __global float *out) {
  size_t i = get_global_id(0);
  uint row = queries[2 * i], column = queries[2 * i + 1];
  out[i] = drop_after(rows[row], lengths[row], column);
}
