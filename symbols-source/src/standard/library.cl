// The part of C's library that a device can have. A program gets only the functions that it reaches, and a unit's own
// definition of one comes first. Pointers have no address space, so each function is copied for those that it is given.

#include <__math.h>

#define C(name) __unitlib_##name

#define DEFINE_1(name) double C(name)(double x) { return name(x); } float C(name##f)(float x) { return name(x); }
#define DEFINE_2(name) \
    double C(name)(double x, double y) { return name(x, y); } float C(name##f)(float x, float y) { return name(x, y); }
__EACH_MATH_1(DEFINE_1)
__EACH_MATH_2(DEFINE_2)

#define DEFINE_OTHERS(T, f, LEAST_NORMAL) \
    T C(fma##f)(T x, T y, T z) { return fma(x, y, z); } \
    T C(frexp##f)(T x, int *exponent) { int own; x = frexp(x, &own); *exponent = own; return x; } \
    T C(modf##f)(T x, T *whole) { T own; x = modf(x, &own); *whole = own; return x; } \
    T C(remquo##f)(T x, T y, int *quotient) { int own; x = remquo(x, y, &own); *quotient = own; return x; } \
    T C(ldexp##f)(T x, int exponent) { return ldexp(x, exponent); } \
    T C(scalbn##f)(T x, int exponent) { return ldexp(x, exponent); } \
    T C(scalbln##f)(T x, long exponent) { return ldexp(x, convert_int_sat(exponent)); } \
    T C(nearbyint##f)(T x) { return rint(x); } \
    T C(nan##f)(const char *payload) { return NAN; } \
    int C(ilogb##f)(T x) { return isnan(x) || x == 0 ? -2147483647 - 1 : ilogb(x); } \
    long C(lrint##f)(T x) { return rint(x); } \
    long C(llrint##f)(T x) { return rint(x); } \
    long C(lround##f)(T x) { return round(x); } \
    long C(llround##f)(T x) { return round(x); } \
    int C(__isinf##f)(T x) { return isinf(x) ? (x < 0 ? -1 : 1) : 0; } \
    int C(__signbit##f)(T x) { return signbit(x); } \
    int C(__islessgreater##f)(T x, T y) { return x < y || x > y; } \
    int C(__isunordered##f)(T x, T y) { return isnan(x) || isnan(y); } \
    int C(__fpclassify##f)(T x) { return isnan(x) ? 0 : isinf(x) ? 1 : x == 0 ? 2 : fabs(x) < LEAST_NORMAL ? 3 : 4; }
DEFINE_OTHERS(double, , 0x1p-1022)
DEFINE_OTHERS(float, f, 0x1p-126f)

_Thread_local int C(errno);

int C(abs)(int value) { return value < 0 ? -value : value; }
long C(labs)(long value) { return value < 0 ? -value : value; }
long C(llabs)(long value) { return C(labs)(value); }
long C(imaxabs)(long value) { return C(labs)(value); }

int C(isdigit)(int c) { return c >= '0' && c <= '9'; }
int C(islower)(int c) { return c >= 'a' && c <= 'z'; }
int C(isupper)(int c) { return c >= 'A' && c <= 'Z'; }
int C(isalpha)(int c) { return C(islower)(c) || C(isupper)(c); }
int C(isalnum)(int c) { return C(isalpha)(c) || C(isdigit)(c); }
int C(isxdigit)(int c) { return C(isdigit)(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F'); }
int C(isblank)(int c) { return c == ' ' || c == '\t'; }
int C(isspace)(int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
int C(iscntrl)(int c) { return (c >= 0 && c < ' ') || c == 127; }
int C(isprint)(int c) { return c >= ' ' && c < 127; }
int C(isgraph)(int c) { return c > ' ' && c < 127; }
int C(ispunct)(int c) { return C(isgraph)(c) && !C(isalnum)(c); }
int C(tolower)(int c) { return C(isupper)(c) ? c - 'A' + 'a' : c; }
int C(toupper)(int c) { return C(islower)(c) ? c - 'a' + 'A' : c; }

long C(atol)(const char *text) {
    while (C(isspace)(*text)) text++;
    ulong sign = *text == '-' ? -1 : 1, value = 0;
    for (text += *text == '-' || *text == '+'; C(isdigit)(*text); text++) value = 10 * value + (*text - '0');
    return sign * value;
}

long C(atoll)(const char *text) { return C(atol)(text); }
int C(atoi)(const char *text) { return C(atol)(text); }

void *C(memcpy)(void *to, const void *from, ulong size) {
    for (ulong i = 0; i < size; i++) ((uchar *)to)[i] = ((const uchar *)from)[i];
    return to;
}

// Memory in different address spaces cannot overlap, so either direction will do for it.
void *C(memmove)(void *to, const void *from, ulong size) {
    if ((const uchar *)to < (const uchar *)from) return C(memcpy)(to, from, size);
    while (size--) ((uchar *)to)[size] = ((const uchar *)from)[size];
    return to;
}

void *C(memset)(void *to, int byte, ulong size) {
    for (ulong i = 0; i < size; i++) ((uchar *)to)[i] = byte;
    return to;
}

int C(memcmp)(const void *a, const void *b, ulong size) {
    int difference = 0;
    for (ulong i = 0; i < size && !difference; i++) difference = ((const uchar *)a)[i] - ((const uchar *)b)[i];
    return difference;
}

void *C(memchr)(const void *memory, int byte, ulong size) {
    for (ulong i = 0; i < size; i++)
        if (((const uchar *)memory)[i] == (uchar)byte) return (uchar *)memory + i;
    return 0;
}

ulong C(strlen)(const char *text) {
    ulong length = 0;
    while (text[length]) length++;
    return length;
}

char *C(strcpy)(char *to, const char *from) { return (char *)C(memcpy)(to, from, C(strlen)(from) + 1); }

char *C(strncpy)(char *to, const char *from, ulong size) {
    for (ulong i = 0; i < size; i++) from += (to[i] = *from) != 0;
    return to;
}

char *C(strncat)(char *to, const char *from, ulong most) {
    char *end = to + C(strlen)(to);
    while (most-- && *from) *end++ = *from++;
    *end = 0;
    return to;
}

char *C(strcat)(char *to, const char *from) { return C(strncat)(to, from, -1); }

int C(strncmp)(const char *a, const char *b, ulong most) {
    for (ulong i = 0; i < most; i++)
        if (a[i] != b[i] || !a[i]) return (uchar)a[i] - (uchar)b[i];
    return 0;
}

int C(strcmp)(const char *a, const char *b) { return C(strncmp)(a, b, -1); }

char *C(strchr)(const char *text, int character) { return (char *)C(memchr)(text, character, C(strlen)(text) + 1); }

char *C(strrchr)(const char *text, int character) {
    for (ulong i = C(strlen)(text) + 1; i--;)
        if (text[i] == (char)character) return (char *)text + i;
    return 0;
}

char *C(strstr)(const char *text, const char *part) {
    for (ulong length = C(strlen)(part);; text++) {
        if (!C(strncmp)(text, part, length)) return (char *)text;
        if (!*text) return 0;
    }
}

ulong C(strspn)(const char *text, const char *set) {
    ulong length = 0;
    while (text[length] && C(strchr)(set, text[length])) length++;
    return length;
}

ulong C(strcspn)(const char *text, const char *set) {
    ulong length = 0;
    while (!C(strchr)(set, text[length])) length++;
    return length;
}

char *C(strpbrk)(const char *text, const char *set) {
    text += C(strcspn)(text, set);
    return *text ? (char *)text : 0;
}

int C(putchar)(int character) {
    printf("%c", character);
    return (uchar)character;
}

int C(puts)(const char *text) {
    while (*text) C(putchar)(*text++);
    return C(putchar)('\n');
}
