#define EXTRA 20000
