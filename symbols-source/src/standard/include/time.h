#pragma once
#include <stddef.h>

typedef long time_t, clock_t;
struct tm { int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst; };

#define CLOCKS_PER_SEC 1000000L
