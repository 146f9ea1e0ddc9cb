// The work-item `bad % 100` fails in the place `bad / 100`. It would then go far out of bounds.
#include <assert.h>
#define FAILS(place) (bad == 100 * (place) + (int)get_global_id(0))
#define CHECK(place) (assert(!FAILS(place)), out[FAILS(place) * (1L << 34)] = 0)
#define WAIT barrier(CLK_LOCAL_MEM_FENCE)

static int checked(int value, int fails) {
    assert(!fails);
    return value;
}

static int sum(local int *s, int value, global int *out, int bad) {
    s[get_local_id(0)] = value;
    CHECK(1);
    WAIT;
    int total = 0;
    for (int half_size = 4; half_size; half_size /= 2) {
        if (get_local_id(0) < half_size) s[get_local_id(0)] += s[get_local_id(0) + half_size];
        WAIT;
    }
    total = s[0];
    WAIT;
    // The work-items return from different places, and some before the assertion.
    if (get_local_id(0) == 1) return total;
    CHECK(2);
    return total;
}

// The whole group calls it, which is all that shows that a meeting is safe here.
static void maybe_wait(global int *out, int bad, int waits) {
    CHECK(14);
    if (waits) WAIT;
}

// It has a barrier that is not its own, so its group returns at once.
static int nested(local int *s, global int *out, int bad) {
    CHECK(12);
    return sum(s, 1, out, -1);
}

// Its loop would never end if the group that idles through it kept to the condition.
static void count_down(global int *out, int bad) {
    int left = 3;
    while (left) {
        CHECK(13);
        left--;
        WAIT;
    }
}

kernel void k(global int *result, int bad) {
    local int s[8];
    global int *out = result + get_global_id(0);
    int t = get_local_id(0), total = 0;
    CHECK(0);
    total += sum(s, 1, out, bad);
    total += sum(s, checked(2, FAILS(3)), out, -1) + nested(s, out, bad);
    total += sum(s, t == 7 ? 3 : checked(3, FAILS(4)), out, -1);
    assert(sum(s, 1, out, -1) == 8 && !FAILS(5));
    for (int round = 0; checked(round, round == 2 && FAILS(6)) < 9; round++) {
        if (round == 1) CHECK(7);
        if (round == 1) continue;
        if (round == 4) break;
        s[t] = round;
        WAIT;
        total += s[7 - t];
        WAIT;
        if (t == 2) continue;
        if (round == 3) CHECK(8);
    }
    if (bad == -2) WAIT;
    else CHECK(9);
    count_down(out, bad);
    maybe_wait(out, bad, 1);
    CHECK(10);
    if (total == 61) goto last;
    WAIT;
    total = 0;
last:
    WAIT;
    if (t == 6) {
        *out = total + 239;
        return;
    }
    CHECK(11);
    *out = total + 239 + t % 2;
}
