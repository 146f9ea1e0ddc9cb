#pragma once
// Enough to read a variadic function. No kernel may reach one.
typedef struct __va_list *va_list;
#define va_start(list, last) va_start(list)
#define va_arg(list, type) (*(type *)va_arg(list))
