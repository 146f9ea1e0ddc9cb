// expect: 7 3 11 20
// host: shared_count=7 theirs=20
// link: more/counter.cl
#define STEP 3
extern __device__ int shared_count;
int bump(global int *out), their_step(void);
static int step_size(void) { return STEP; }
kernel void k(global int *o) {
    shared_count += step_size();
    o[3] = bump(o);
    o[1] = step_size();
    o[2] = their_step() + shared_count;
}
