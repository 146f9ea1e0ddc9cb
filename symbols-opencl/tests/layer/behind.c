/* A program that is linked to the loader first, so that its calls miss the library. It prints the error that it gets. */
#include "cases/harness.h"

int main(void) {
    unsetenv("SYMBOLS_DEVICE");
    open_device();
    int n;
    cl_program program = built("kernel void k(global int *out) { *out = 1; }", "");
    EQUAL(symbols_memcpy_from_symbol(queue, program, &n, "n", sizeof n, 0), CL_INVALID_ARG_VALUE);
    return puts(symbols_last_error()) < 0;
}
