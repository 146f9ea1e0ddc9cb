// expect: 20000 20000 20000 20000 20000
// items: 16
// groups: 20000
// The address of a `local` variable reaches `static` helpers in each way. One has a name from C's library.
#define KEPT __attribute__((noinline))
#define BODY(s) { \
    (s)[get_local_id(0)] = value; barrier(CLK_LOCAL_MEM_FENCE); \
    int sum = 0; \
    for (int i = 0; i < 16; i++) sum += (s)[i]; \
    barrier(CLK_LOCAL_MEM_FENCE); \
    return sum == 16 * value; }
typedef struct { local int *data; } View;
static int declared(local int *s, int value), other(int value);
static inline KEPT int floorf(int *s, int value) BODY(s)
static KEPT int in_struct(View view, int value) BODY(view.data)
static KEPT int behind_pointer(const View *view, int value) BODY(view->data)
static KEPT int as_integer(size_t address, int value) BODY((local int *)address)
KEPT int declared(local int *s, int value) BODY(s)
int other(int value) { return value + 1; }

kernel void k(global int *out) {
    local int s[16];
    int group = get_group_id(0);
    View view = { s };
    int right[5] = {
        floorf(s, group), in_struct(view, group), behind_pointer(&view, group), as_integer((size_t)s, group),
        declared(s, other(group)),
    };
    if (get_local_id(0) == 0)
        for (int i = 0; i < 5; i++) atomic_add(out + i, right[i]);
}
