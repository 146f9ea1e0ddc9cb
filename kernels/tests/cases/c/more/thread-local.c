#include <errno.h>
_Thread_local int depth = 5;
void enter(void) { depth++; errno = EDOM; }
