#define STEP 4
__device__ int shared_count, theirs = 20;
static int step_size(void) { return STEP; }
int their_step(void) { return step_size(); }
int bump(global int *out) { out[get_global_id(0)] = shared_count += step_size(); return theirs; }
