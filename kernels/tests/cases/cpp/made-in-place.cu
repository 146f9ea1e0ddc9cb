// expect: 7 8 2 3 2 2 9
// golden: cpu
struct Stack { int slot, *top; __device__ Stack() : slot(3), top(&slot) {} };
struct Holder { Stack stacks[2]; int first = 1, second = first + 1; };
struct Counted {
  typedef Counted Self;
  int copies;
  __device__ Counted() : copies(1) {}
  __device__ Counted(const Self &other) : copies(other.copies + 1) {}
};
template <class T> struct Box {
  T value;
  __device__ Box(T value) : value(value) {}
  __device__ Box(const Box<int> &other) : value(other.value + 1) {}
};
struct Idle { int value; __device__ Idle(void) {} };
__device__ Idle idle;
__global__ void k(int *out) {
  Stack stacks[2][2];
  Holder holder;
  Counted many[5000], copy = many[4999];
  Box<int> whole(1);
  Box<float> real(whole), again = real;
  stacks[1][1].slot = 7;
  holder.stacks[1].slot = 8;
  out[0] = *stacks[1][1].top;
  out[1] = *holder.stacks[1].top;
  out[2] = holder.second;
  out[3] = *holder.stacks[0].top;
  out[4] = copy.copies;
  out[5] = again.value;
  out[6] = idle.value + 9;
}
