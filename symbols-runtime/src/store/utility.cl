// Turns `rows` rows of elements into as many columns. One work-item moves one element.
kernel void transpose(global const uchar *from, global uchar *to, ulong rows, ulong element_bytes) {
  size_t index = get_global_id(0), columns = get_global_size(0) / rows;
  size_t moved = index % columns * rows + index / columns;
  for (size_t byte = 0; byte < element_bytes; byte++) to[moved * element_bytes + byte] = from[index * element_bytes + byte];
}

// Stores scattered bytes. Each work-item takes one entry: an offset times four plus a count less one, and the bytes.
typedef struct { uint2 entries[64]; } Entries;
kernel void scatter(global uchar *to, Entries all) {
  uint2 entry = all.entries[get_global_id(0)];
  for (uint byte = 0; byte <= entry.x % 4; byte++) to[entry.x / 4 + byte] = entry.y >> 8 * byte;
}
