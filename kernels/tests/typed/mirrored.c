#include <stdlib.h>
#include "mirrored.h"

Sample unreached;
struct Unused { long long wide; double real; };
