#pragma once
#if __IS_C__
typedef unsigned long size_t;
typedef long ptrdiff_t;
#define NULL ((void *)0)
#endif
typedef int wchar_t;
#define offsetof(type, member) __builtin_offsetof(type, member)
