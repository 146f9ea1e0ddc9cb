// refuse: the count that `printf` returns
#include <stdio.h>
int f(int i) { int column = 0; column += printf("%d", i); return column; }
