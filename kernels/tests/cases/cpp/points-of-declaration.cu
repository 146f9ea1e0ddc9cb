// expect: 3 8 24 5 4 6
struct Node { Node *next; int value; };
struct amount { int amount; };
__device__ int size = 5;
const int LENGTH = 4;
constexpr __device__ int aliased(int value) { int own = 1; const int &alias = own; own = value; return alias; }
template <class T> __device__ auto same(T &value) -> decltype(value) { return value; }
__global__ void k(int *out) {
  Node head = { &head, 3 };
  long size = sizeof size;
  typedef int Row[LENGTH];
  const int LENGTH = 8, known = aliased(4);
  amount some = { 5 };
  out[0] = head.next->value;
  out[1] = size;
  out[2] = sizeof(Row) + LENGTH;
  out[3] = some.amount;
  out[4] = known;
  same(out[5]) = 6;
}
