// expect: 2 1 1 1 1 2 2 1 1
struct Greedy {
  int by;
  __device__ Greedy() : by(1) {}
  template <class T> __device__ Greedy(T &&) : by(2) {}
};
struct Careful {
  int by;
  __device__ Careful() : by(1) {}
  template <class T> __device__ explicit Careful(T &) : by(2) {}
};
template <class T> struct Box {
  int by;
  __device__ Box() : by(1) {}
  template <class U> __device__ Box(const Box<U> &) : by(2) {}
};
__device__ int by(Greedy taken) { return taken.by; }
__device__ Greedy made() { Greedy own; return own; }
__global__ void k(int *out) {
  Greedy first, copied = first, constant = (const Greedy &)first, moved = (Greedy &&)first;
  Careful other, assigned = other, direct(other);
  Box<int> box, same = box;
  out[0] = copied.by;
  out[1] = constant.by;
  out[2] = moved.by;
  out[3] = made().by;
  out[4] = assigned.by;
  out[5] = direct.by;
  out[6] = by(first);
  out[7] = same.by;
  out[8] = by(Greedy());
}
