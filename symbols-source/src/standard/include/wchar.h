#pragma once
#include <stddef.h>

typedef unsigned int wint_t;
typedef struct { int count, value; } mbstate_t;

#define WEOF 0xffffffffU
