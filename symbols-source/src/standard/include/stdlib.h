#pragma once
#include <stddef.h>

typedef struct { int quot, rem; } div_t;
typedef struct { long quot, rem; } ldiv_t, lldiv_t;

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647

#if __IS_C__
int abs(int value);
#endif
long labs(long value), llabs(long value);
static inline div_t div(int a, int b) { return (div_t){ a / b, a % b }; }
static inline ldiv_t ldiv(long a, long b) { return (ldiv_t){ a / b, a % b }; }
static inline lldiv_t lldiv(long a, long b) { return ldiv(a, b); }
int atoi(const char *text);
long atol(const char *text), atoll(const char *text);
void abort(void);

// No device has these. They are declared so that a kernel that reaches one is told how it does.
void *malloc(size_t size), *calloc(size_t count, size_t size), *realloc(void *old, size_t size);
void free(void *memory), exit(int status);
