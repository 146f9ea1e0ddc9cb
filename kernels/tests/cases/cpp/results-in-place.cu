// expect: 2 2 1 3 3 2 1 1 2 1 0
// Each of these objects points into itself, so its bytes must never move.
#include <utility>
struct Stack {
  int items[4], *top;
  __device__ Stack() : top(items) {}
  __device__ Stack(const Stack &other) : top(items) {
    for (const int *item = other.items; item != other.top; item++) push(*item);
  }
  __device__ void push(int item) { *top++ = item; }
  __device__ int size() const { return top - items; }
  __device__ Stack operator+=(Stack other) { push(other.size()); return *this; }
};
struct Holder { Stack stack; int tag; };
__device__ Stack one(bool is_empty) {
  if (is_empty) return Stack();
  Stack stack;
  stack.push(4);
  return stack;
}
__device__ auto two() { Stack stack = one(false); stack.push(1); return stack; }
__device__ Holder held() { return { two(), 3 }; }
__device__ int grown(Stack stack) { stack.push(1); return stack.size(); }
struct Source { __device__ operator Stack() const { return two(); } };
__device__ Stack (*maker)(bool) = one;
__device__ int (*taker)(Stack) = grown;

__device__ int moved;
struct Pinned {
  Pinned *self;
  __device__ Pinned() : self(this) {}
  Pinned(const Pinned &) = delete;
  __device__ ~Pinned() { moved += self != this; }
};
__device__ Pinned pinned() { return {}; }
__device__ Pinned passed_on() { return pinned(); }

__global__ void k(int *out) {
  Stack direct = two(), converted = Source(), indirect = maker(false), pair[2];
  *out++ = direct.size();
  *out++ = converted.size();
  *out++ = indirect.size();
  *out++ = grown(direct);
  *out++ = taker(two());
  *out++ = held().stack.size();
  int index = 0;
  *out++ = (pair[index++] += direct).size();
  Stack of_statements = ({ Stack stack; stack.push(1); stack; });
  *out++ = of_statements.size();
  *out++ = std::make_pair(direct, 1).first.size();
  {
    Pinned first = passed_on(), several[2] = { pinned(), [] { return pinned(); }() };
    *out++ = first.self == &first;
  }
  *out++ = moved;
}
