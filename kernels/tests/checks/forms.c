// As forms.cl.
#include <string.h>
#define CASE break; case __LINE__:

int before, table[4], after;
static const char name[4] = { 'a', 'b', 'c', 0 };

void f(int *out, int which, int i) {
    int *p = out;
    switch (which) {
    default:
    CASE table[i] = before + after + 99; // out-of-bounds write: index 4 of `table`, whose length is 4
    CASE out[0] = name[i]; // out-of-bounds read: index 4 of `name`, whose length is 4
    CASE p += i; *p = 99; // out-of-bounds write through `p`: index 4 of `out`, whose length is 4
    CASE memcpy(out + i, table, 4); // out-of-bounds write by `memcpy`: index 16 of `out`, whose length is 16
    }
}
