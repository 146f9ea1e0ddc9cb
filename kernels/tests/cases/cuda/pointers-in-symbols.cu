// expect: 5 9
// host: managed=4 count=1
// golden: cpu
struct Node { int value; Node *next; };
__device__ Node tail = { 3, nullptr }, head = { 2, &tail };
__managed__ int managed = 3;
namespace inner { __device__ int count; }
__constant__ const int *const entry = &tail.value;
__global__ void k(int *out) {
  for (const Node *node = &head; node; node = node->next) out[0] += node->value;
  out[1] = *entry * managed++;
  inner::count++;
}
