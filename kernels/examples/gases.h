typedef struct Gas Gas;

const Gas *find_gas(const char *name);
const Gas *most_of_air(void);
// At constant pressure, in joules for each mole and kelvin.
float heat_capacity(const Gas *gas, float kelvins);
