// Types and symbols of every kind, for `types = module`.
#include "mirrored.h"

typedef union { int i; float f; } Number;
typedef struct __attribute__((packed)) { char c; int v; } Tight;
struct Node { global struct Node *next; global struct Owner *owner; global void *data; };
struct Owner { struct Node first; };
enum { LIMIT = 7, f = -1, other };
enum state { ON = 1, ALSO_ON = 1, LOUD = 4 };
typedef struct { enum state state; int tail[]; } Vec;

typedef struct config_tag {
    bool on;
    float3 at[POINTS];
    Mode mode;
    int wide __attribute__((aligned(16)));
    struct { short type, self; };
    union { int i; float f; };
    struct { int row[40]; } inner[2];
    Tight tight;
    Number number;
} Config;

__constant__ Config cfg;
__device__ struct { float gain; image2d_t picture; } view;
__device__ struct Owner owner;
__device__ Mode modes[2];
#ifndef SMALL
__device__ int extra;
#endif

kernel void sum(global Sample *out, Mode mode, Number number) {
    static int calls;
    out->value = cfg.on + cfg.at[2].y + cfg.wide + cfg.self + cfg.i + cfg.inner[1].row[39] + cfg.tight.v + number.i;
    out->mode = modes[1] = cfg.mode == FAST ? mode : SLOW;
    calls++;
}

kernel void look(global float *out) { *out = view.gain * read_imagef(view.picture, (int2)(0)).x; }
