// expect: 1 2 3
#include <stdio.h>
#define NOTE(is_wanted) ((is_wanted) ? printf("%s", "") : 0)
int f(int i) {
    NOTE(i == 9);
    (void)printf("%s", "");
    i == 9 && printf("nine");
    for (int left = 1; left; printf("%s", "")) left--;
    if (printf("%s", "") < 0) return -1;
    return printf("%s", ""), i + 1;
}
