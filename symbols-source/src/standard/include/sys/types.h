#pragma once
#include <stddef.h>

typedef long ssize_t, off_t;
#if __IS_C__
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
#endif
