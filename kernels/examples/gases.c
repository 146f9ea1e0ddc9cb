// An ordinary C file: a table of pointers that is not `const`, strings, and a function that only a host can run.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "gases.h"

struct Gas {
    const char *name;
    int count;
    // The temperature of each mode of vibration.
    float *modes;
};

static float nitrogen[] = { 3374 }, carbon_dioxide[] = { 960, 960, 1997, 3380 };
static Gas gases[] = { { "carbon dioxide", 4, carbon_dioxide }, { "nitrogen", 1, nitrogen }, { NULL } };

const Gas *find_gas(const char *name) {
    for (const Gas *gas = gases; gas->name; gas++)
        if (strcmp(gas->name, name) == 0) return gas;
    return NULL;
}

const Gas *most_of_air(void) { return find_gas("nitrogen"); }

float heat_capacity(const Gas *gas, float kelvins) {
    float sum = 3.5f;
    for (int mode = 0; mode < gas->count; mode++) {
        float half = gas->modes[mode] / kelvins / 2;
        sum += powf(half / sinhf(half), 2);
    }
    return 8.314f * sum;
}

void list_gases(FILE *to) {
    for (const Gas *gas = gases; gas->name; gas++) fprintf(to, "%s\n", gas->name);
}
