// expect: 1117 2228 3339
#include <stddef.h>
#include <string.h>
struct source { int count; int *values; };
struct copy { int count; int *data; };
static int data[3] = { 7, 8, 9 }, *cursor = data, small[3] = { 1, 2, 3 }, zeros[3];
static struct source source = { 3, small }, written = { 3, zeros };
int f(int i) {
    void *any;
    struct copy copy;
    memcpy(&any, &cursor, sizeof any);
    memcpy(&copy, &source, sizeof copy);
    cursor++;
    (*(int **)((char *)&written + offsetof(struct source, values)))[i] = i + 1;
    return *(int *)any + 10 * copy.data[i] + 100 * (*(int **)((char *)&source + offsetof(struct source, values)))[i] + 1000 * zeros[i];
}
