// expect: 1 1 1 1 1 2 2 0 0 1 0
__device__ int alive;
struct Empty {};
struct Owner : Empty {
  int value, items[2];
  __device__ Owner(int value) : value(value) { alive++; }
  __device__ ~Owner() { alive--; }
  __device__ const int &get() const { return value; }
};
struct View { int tag; const Owner &owner; };
struct Both { Owner own; View view; };
__device__ Owner make() { return 1; }
__global__ void k(int *out) {
  { const int &member = make().value; *out++ = alive; }
  { const int &element = Owner(1).items[1]; *out++ = alive; }
  { const Empty &base = make(); *out++ = alive; }
  { const Owner &converted = 1; *out++ = alive; }
  { View view = { 0, make() }; *out++ = alive; }
  { View views[2] = { { 0, make() }, { 0, 1 } }; *out++ = alive; }
  { Both both = { make(), { 0, make() } }; *out++ = alive; }
  { const int &through_a_call = make().get(); *out++ = alive; }
  { int copy = make().value; *out++ = alive; }
  { View view = { make().value, make() }; *out++ = alive; }
  for (int round = 0; round < 2; round++) {
    const int &member = make().value;
    if (round == 0) continue;
    break;
  }
  *out++ = alive;
}
