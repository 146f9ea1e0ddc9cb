#pragma once
#define CU_COMPLEX_H_
#include <parts/complex.h>
