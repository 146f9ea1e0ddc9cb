// expect: 3 4 5
#include <assert.h>
#include <complex.h>
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
typedef double (*Function)(double, void *);
typedef struct { Function function; int (*compare)(const void *, const void *); int n; } Options;
static Options options = { 0, 0, 3 };
long double precise(long double x) { return x * x; }
int factorial(int n) { return n ? n * factorial(n - 1) : 1; }
double apply(Function function) { return function(1, NULL); }
void sort(int *all) { qsort(all, 3, sizeof *all, options.compare); }
int sum(int n, ...) { va_list list; va_start(list, n); n += va_arg(list, int); va_end(list); return n; }
void stamp(FILE *to) { fprintf(to, "%ld %d", (long)time(NULL), errno); fflush(stderr); exit(EXIT_FAILURE); }
int f(int i) { assert(i < 3); return options.n + i; }
