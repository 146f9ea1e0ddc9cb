// expect: 12 2 6 -1 8 12 34
struct Root { int value; __device__ int get() { return value; } };
struct Left : Root {};
struct Right : Root {};
struct Both : Left, Right { __device__ int digits() { return Left::value * 10 + Right::get(); } };

struct Plain { int value; __device__ void operator=(float) { value = -1; } };
struct Stepped : Plain {
  __device__ Stepped &operator=(const Stepped &other) { Plain::operator=(other); value++; return *this; }
  __device__ Stepped &operator=(int) { this->Plain::operator=(1.0f); return *this; }
};

struct ByInteger { __device__ int operator[](int) { return 1; } __device__ int operator()(int) { return 3; } };
struct ByEither : ByInteger {
  using ByInteger::operator[];
  using ByInteger::operator();
  __device__ int operator[](float) { return 2; }
  __device__ int operator()(float) { return 4; }
};
__global__ void k(int *out) {
  Both both;
  both.Left::value = 1;
  both.Right::value = 2;
  *out++ = both.digits();
  *out++ = both.Right::get();

  Stepped to = { { 1 } }, from = { { 5 } };
  *out++ = (to = from).value;
  *out++ = (to = 1).value;
  Root root = { 1 };
  *out++ = root.operator=(Root{ 8 }).value;

  ByEither either;
  *out++ = either[0] * 10 + either[0.0f];
  *out++ = either(0) * 10 + either(0.0f);
}
