// As much of OpenCL C and of a host as the generated programs need. See oracle.rs.

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define uchar uint8_t
#define ushort uint16_t
#define uint uint32_t
#define ulong uint64_t
typedef struct __attribute__((aligned(16))) { uint x, y, z, w; } uint4;

#define kernel
#define private
#define local
#define global
#define constant const
#define __device__
#define __constant__
#define __builtin_addressof(place) (&(place))

// Groups run one after another.
#define SHARED static
#define UINT4(a, b, c, d) { a, b, c, d }
#define LANE1 y
#define LANE2 z
#define LANE3 w
#define SWAP_LANES(v) ({ uint4 *swapped = &v; *swapped = (uint4){ swapped->y, swapped->x, swapped->z, swapped->w }; })
#define LOAD2(p) (p)[1]
static void STORE2(uint a, uint b, uint *p) { p[0] = a; p[1] = b; }

#define atomic_add(p, value) __atomic_fetch_add(p, value, __ATOMIC_RELAXED)
#define atomic_sub(p, value) __atomic_fetch_sub(p, value, __ATOMIC_RELAXED)
#define atomic_inc(p) atomic_add(p, 1)

static _Thread_local size_t own_id;
#define get_global_id(axis) own_id
#define get_local_id(axis) (own_id % GROUP_ITEMS)

// Not every system has pthread_barrier_t.
static void wait_for_group(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t is_full = PTHREAD_COND_INITIALIZER;
    static size_t arrivals;
    pthread_mutex_lock(&lock);
    size_t last = (arrivals++ / GROUP_ITEMS + 1) * GROUP_ITEMS;
    pthread_cond_broadcast(&is_full);
    while (arrivals < last) pthread_cond_wait(&is_full, &lock);
    pthread_mutex_unlock(&lock);
}
#define barrier(fences) wait_for_group()

typedef void Kernel(uint *, const uint *, uint);
typedef struct { pthread_t thread; Kernel *run; size_t id; uint argument; } Item;
static uint buffer[OUT_LENGTH];

static void *run_item(void *given) {
    Item *item = given;
    own_id = item->id;
    item->run(buffer, INPUT, item->argument);
    return NULL;
}

static void launch(Kernel *run, size_t items, uint argument) {
    size_t count = items < GROUP_ITEMS ? items : GROUP_ITEMS;
    for (size_t first = 0; first < items; first += count) {
        Item group[GROUP_ITEMS];
        for (size_t i = 0; i < count; i++) {
            group[i] = (Item){ .run = run, .id = first + i, .argument = argument };
            if (pthread_create(&group[i].thread, NULL, run_item, &group[i])) abort();
        }
        for (size_t i = 0; i < count; i++) pthread_join(group[i].thread, NULL);
    }
}

#define WRITE(symbol, ...) do { \
    static const uint words[] = { __VA_ARGS__ }; \
    _Static_assert(sizeof words == sizeof symbol, "a write sets a whole symbol"); \
    memcpy(&symbol, words, sizeof symbol); \
} while (0)

// Which bytes of the next symbol to be shown hold values.
static char is_value[1 << 16];
#define PART(symbol, part) memset(is_value + ((char *)&part - (char *)&symbol), 1, sizeof part)
#define SHOW(symbol) show((uchar *)&symbol, sizeof symbol)

static void show(const uchar *bytes, size_t size_bytes) {
    for (size_t i = 0; i < size_bytes; i++) printf(is_value[i] ? "%02x" : "..", bytes[i]);
    puts("");
    memset(is_value, 0, size_bytes);
}

