#ifdef SEMICOLON
kernel void k(global int *out) {
    int i = get_global_id(0)
    out[i] = i;
}
#endif

#ifdef HEADER
#include "no_such_header.h"
#endif
