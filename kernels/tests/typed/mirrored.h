typedef enum { SLOW = 1, FAST, EXACT = 8 } Mode;
typedef struct { int value; Mode mode; } Sample;
