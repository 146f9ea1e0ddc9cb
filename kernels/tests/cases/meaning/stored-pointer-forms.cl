// expect: 2 3 5 4 1 4 2 1 5 3 1 2
typedef struct Row { constant int *v; constant struct Row *next; } Row;
constant int a[] = { 1, 2 }, b[] = { 3, 4, 5 };
constant Row rows[] = { { a, rows + 1 }, { b - 1 + 1, 0 } };
constant int *constant edges[] = { a + 2, b - 1 };
Row make(constant int *v) { return (Row){ v, rows }; }
void aim(constant int **p, constant int *to) { *p = to; }
int moved(constant int *const p) { constant int *const *at = &p; return **at; }
kernel void k(global int *o) {
  int i = o[20];
  Row r = i ? rows[1] : *(rows + i), s = make(b);
  union { Row row; uchar bytes[sizeof(Row)]; } from = { r }, to;
  constant int *p = 0;
  o[0] = *++r.v; o[1] = *s.v++; o[2] = *(s.v += 1); o[3] = (i, rows)->next->v[1];
  for (int n = 0; n < sizeof to; n++) to.bytes[n] = from.bytes[n];
  o[4] = to.row.v == a && !to.row.next->next;
  aim(&p, b + 1); o[5] = *p;
  aim(&r.v, a + 1); o[6] = r.v[0];
  o[7] = make(b).next->v[0]; o[8] = ({ Row t = rows[1]; t; }).v[2];
  o[9] = 1[edges][1]; o[10] = moved(a); o[11] = edges[i][-1];
}
