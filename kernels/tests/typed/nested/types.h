#pragma once
#include "../include/factor.h"

#define JOIN(a, b) a##b
#define VECTOR(lanes) JOIN(float, lanes)

typedef float real;
typedef VECTOR(LANES) vector;
typedef enum { SLOW, FAST } Mode;
typedef struct pair_tag { int first, second; } Pair;
