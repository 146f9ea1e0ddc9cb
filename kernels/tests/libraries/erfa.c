// Calls ERFA's calendars, ephemerides and models of the Earth's rotation for dates over some decades.
#include "erfa.h"

double probe(int function, int input) {
    double epoch = 2400000.5, date = 44000.25 + 13.37 * input, a, b, c, matrix[3][3], sun[2][3], centre[2][3];
    double place[3] = { 2e6 + 1000 * input, 3e6, 5.244e6 };
    int year, month, day;
    switch (function) {
    case 0: eraNut06a(epoch, date, &a, &b); return 1e5 * (a + b) + 20;
    case 1: eraPnm06a(epoch, date, matrix); return matrix[0][0] + matrix[2][1];
    case 2: eraEpv00(epoch, date, sun, centre); return eraPm(sun[0]) + eraPm(centre[1]);
    case 3: eraPlan94(epoch, date, 1 + input % 8, sun); return eraPm(sun[0]);
    case 4: return eraGst06a(epoch, date, epoch, date);
    case 5: eraJd2cal(epoch, date, &year, &month, &day, &a); return 400 * year + 32 * month + day + a;
    case 6: eraGc2gd(1 + input % 3, place, &a, &b, &c); return a + b + c;
    default: eraMoon98(epoch, date, sun); return eraPm(sun[0]);
    }
}
