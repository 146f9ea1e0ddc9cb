constant int length_of_table = sizeof TABLE / sizeof(TABLE[0]);
typedef __typeof__(GRID[0][0] + 0) Cell;
enum { ROWS = sizeof(GRID) / sizeof(*GRID) };
int first(int row[sizeof(GRID[0]) / 4]) { return row[0] + x; }
kernel void k(global int *out) { int row[3] = { 1 }; Cell c = ROWS; out[0] = length_of_table; out[1] = c; out[2] = first(row); }
