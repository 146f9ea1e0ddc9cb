#pragma once
// Enough to read code that uses them. No kernel may reach a complex number.
#define complex _Complex
#define _Complex_I __builtin_complex(0.0f, 1.0f)
#define I _Complex_I
