// expect: 111 223 337
// golden: cpu
static int calls, history[4] = { 1 };
int total;
int total;
static int next(void) { static int seed = 0; return seed += 10; }
int f(int i) { calls++; history[calls] = 2 * history[i]; total += 100; return total + next() + history[calls] - 1; }
