#pragma once
#include <stddef.h>

typedef struct __file FILE;
typedef long fpos_t;
extern FILE *stdin, *stdout, *stderr;

#define EOF (-1)
#define BUFSIZ 8192
#define FILENAME_MAX 4096
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2

int putchar(int character);
int puts(const char *text);
