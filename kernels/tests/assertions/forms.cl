// The work-item 11 fails in the place that `bad` names. It would then go far out of bounds.
#include <assert.h>
#include <stdlib.h>
typedef struct { int a[3]; const float b; } Triple;
int follow(int fails, int far), element(int i, int far);
constant int table[2] = { 5, 6 };

void nothing(int fails) { assert(!fails); }
const int *pointer(const int *p, int fails) { return assert(!fails), p; }
Triple record(int fails) { Triple t = { { 1, (assert(!fails), 2), 3 }, 4 }; return t; }
float4 vector(int fails) { return (float4)((assert(!fails), 8.0f)); }
bool truth(int fails) { for (int i = 0; assert(i < 1 || !fails), i < 2; i++) {} return true; }
__attribute__((overloadable)) int real(int fails) { assert(fails ? 0.0f : 0.5f); return sizeof(assert(0), 1); }
static inline int trap(int fails) { if (fails) __builtin_trap(); else return 9; return 0; }
int aborts(int fails) { switch (fails) { case 1: abort(); default: return 10; } }
kernel void called(int fails) { assert(!fails); }

kernel void k(global int *out, int bad) {
    int me = get_global_id(0), own = 7, sum = 0;
    int place = me == 11 ? bad : -1, far = place < 0 ? 0 : 1 << 30;
    nothing(place == 0);
    sum += *pointer(&own, place == 1) + *pointer(table, 0);
    sum += record(place == 2).a[1];
    sum += ((float4)vector(place == 3)).w;
    sum += truth(place == 4) ? real(place == 5) : 0;
    sum += ((int4)trap(place == 6)).y + aborts(place == 7);
    if (bad == 8) called(place == 8);
    sum += follow(place == 9, place == 9 ? far : 0);
    sum += element(place == 10 ? 2 : 1, place == 10 ? far : 0);
    // The other work-items go on.
    while (sum < 61)
        sum += ({ assert(place != 11); 1; });
    out[me + far] = sum;
}
