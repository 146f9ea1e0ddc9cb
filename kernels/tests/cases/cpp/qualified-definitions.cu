// expect: 12 12 21 4 6 123 21
namespace lib {
template <class T> struct Traits { static const int id = 1; };
template <class T> constexpr int rank = 1;
}
template <> struct lib::Traits<int> { static const int id = 2; };
template <> constexpr int lib::rank<int> = 2;
template <class T> struct Outer { struct Inner { static const int id = 1; }; static const int id; };
template <> struct Outer<int>::Inner { static const int id = 2; };
template <class T> const int Outer<T>::id = 1;
template <> const int Outer<int>::id = 2;
struct Plain {
  struct Later;
  static const int count;
  __device__ operator int() const;
  __device__ operator unsigned char() const;
  __device__ operator unsigned long() const;
};
struct Plain::Later { int value; };
const int Plain::count = 4;
__device__ Plain::operator int() const { return 1; }
__device__ Plain::operator unsigned char() const { return 2; }
__device__ Plain::operator unsigned long() const { return 3; }
__global__ void k(int *out) {
  Plain plain;
  Plain::Later later = { 6 };
  out[0] = 10 * lib::Traits<char>::id + lib::Traits<int>::id;
  out[1] = 10 * lib::rank<char> + lib::rank<int>;
  out[2] = 10 * Outer<int>::Inner::id + Outer<char>::Inner::id;
  out[3] = Plain::count;
  out[4] = later.value;
  out[5] = 100 * int(plain) + 10 * (unsigned char)plain + (unsigned long)plain;
  out[6] = 10 * Outer<int>::id + Outer<char>::id;
}
