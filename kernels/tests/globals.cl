// Every way to declare a symbol in the source.

typedef struct { char tag; float3 position; } Body;
enum { SIDE = 3 };

__device__ int someVar = 5, untouched;
__constant__ float weights[] = { 0.5f, M_PI_2_F, [3] = 2 };
global Body bodies[SIDE] = { [1] = { 'b', (float3)(1, 2, 3) } };
static __device__ uint histogram[100000] = { 7 };
extern global int later[];
extern __device__ int FROM_RUST;

__device__ int next_ticket(void) {
  static global int counter = 100;
  return counter++;
}

int other(void) {
  static global int counter, unique = -1;
  extern global int someVar;
  return ++counter + unique + someVar;
}

kernel void k(global int *out) {
  out[0] = next_ticket();
  out[1] = other();
  out[2] = someVar++ * weights[3];
  out[3] = bodies[1].position.z + sizeof weights;
  out[4] = histogram[0] + histogram[99999]++;
  out[5] = later[1] + FROM_RUST + symbol_len(later);
}

global int later[] = { 10, 20 };
