// Calls xraylib for every element, and stands in for its error reporting, which allocates.
#include "config.h"
#include <stddef.h>
#include "xraylib.h"
#include "xraylib-error-private.h"

void xrl_set_error_literal(xrl_error **error, xrl_error_code code, const char *message) {}
void xrl_propagate_error(xrl_error **to, xrl_error *from) {}

double probe(int function, int input) {
    int element = 1 + input % 120, step = input / 120;
    double energy = 1.5 + 9.7 * step, angle = 0.1 + 0.29 * step;
    switch (function) {
    case 0: return CS_Total(element, energy, NULL);
    case 1: return CS_Photo(element, energy, NULL);
    case 2: return CS_Energy(element, energy, NULL);
    case 3: return DCS_Rayl(element, energy, angle, NULL);
    case 4: return DCS_Compt(element, energy, angle, NULL);
    case 5: return Fi(element, energy, NULL);
    case 6: return ComptonProfile(element, angle, NULL);
    case 7: return ComptonProfile_Partial(element, step % 3, angle, NULL);
    default: return AtomicWeight(element, NULL);
    }
}
