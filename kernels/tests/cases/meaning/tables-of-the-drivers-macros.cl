// expect: 1 1 1 1
typedef enum { LOCAL = CLK_LOCAL_MEM_FENCE, NEXT } Fence;
constant Fence fences[] = { LOCAL, NEXT };
constant int sized[CLK_GLOBAL_MEM_FENCE] = { 1 };
int is_local(constant Fence *p) { return *p == CLK_LOCAL_MEM_FENCE; }
int starts_with_v(constant char *text) { return *text == 'v'; }
kernel void k(global int *o) {
    enum { GLOBAL = CLK_GLOBAL_MEM_FENCE };
    constant int own[100] = { GLOBAL };
    o[0] = is_local(fences);
    o[1] = *sized;
    o[2] = own[o[9]] == CLK_GLOBAL_MEM_FENCE;
    o[3] = starts_with_v("v" __VERSION__);
}
