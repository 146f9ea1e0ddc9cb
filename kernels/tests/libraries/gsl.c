// Calls GSL's special functions and distributions, and stands in for its error handler, which is a pointer.
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_sf.h>

void gsl_error(const char *reason, const char *file, int line, int code) {}

double probe(int function, int input) {
    double x = 0.013 + 0.0171 * input;
    switch (function) {
    case 0: return 2 + gsl_sf_bessel_J0(x);
    case 1: return gsl_sf_bessel_K1(x);
    case 2: return gsl_sf_erfc(x / 4);
    case 3: return gsl_sf_Si(x);
    case 4: return 1 + gsl_sf_airy_Ai(x - 10, GSL_PREC_DOUBLE);
    case 5: return gsl_sf_expint_E1(x);
    case 6: return gsl_sf_dawson(x);
    case 7: return gsl_sf_synchrotron_1(x);
    case 8: return gsl_sf_debye_3(x);
    default: return gsl_cdf_ugaussian_P(x / 4 - 2);
    }
}
