// Turns `rows` rows of elements into as many columns. One work-item moves one element.
kernel void transpose(global const uchar *from, global uchar *to, ulong rows, ulong element_bytes) {
  size_t index = get_global_id(0), columns = get_global_size(0) / rows;
  size_t moved = index % columns * rows + index / columns;
  for (size_t byte = 0; byte < element_bytes; byte++) to[moved * element_bytes + byte] = from[index * element_bytes + byte];
}
