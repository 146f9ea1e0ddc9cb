// Ordinary constant tables, which must give the same values whether or not they are lifted.

typedef __constant int *Row;
typedef struct { int length; __constant int *values; } Entry;

__constant int r0[] = { 1, 2, 3 };
static __constant int r1[2][2] = { 4, 5, 6, 7 }, r2[] = { 8, INT_MIN + INT_MAX, CLK_LOCAL_MEM_FENCE * 0 + 9 };
__constant int LENGTH = 2, POINTED_AT = 10;
__constant int *__constant rows[] = { r0, r1[1], &r2[1] + 1, 0, &POINTED_AT };
__constant Entry entries[] = { { 3, r0 }, { .values = (__constant int *)r1, .length = 4 } };
__constant sampler_t nearest = CLK_FILTER_NEAREST | CLK_ADDRESS_NONE | CLK_NORMALIZED_COORDS_FALSE;
__constant char *__constant names[] = { "one", "two" };
constant char word[] = "abc";
const short plain[] = { 11, 12 };
static const int plain_row[] = { 13 };
static const int *const plain_rows[] = { plain_row };

int sum(Row values, int length) { int total = 0; while (length--) total += *values++; return total; }
int last(__constant Entry *entry) { return entry->values[entry->length - 1]; }
int pick(__constant int *__constant *table, int row) { return table[row] ? *table[row] + **table : -1; }
int initial(constant char *text) { return *text; }

kernel void k(global int *out) {
  constant int inner[] = { 20, 30 };
  int one = out[0] + 1;
  out[0] = sum(r0, symbol_len(r0)) + sum(inner, 2);
  out[1] = rows[one][one];
  out[2] = pick(rows, 2) + pick(rows + 1, 2);
  out[3] = last(&entries[one]) + entries[0].values[rows[0][0]];
  out[4] = *rows[4] + sizeof rows / sizeof *rows;
  out[5] = initial(names[one]) + initial("a") - initial(word);
  out[6] = plain[one] + plain_rows[0][0];
}
