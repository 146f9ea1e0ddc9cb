// expect: 1 0 0 0 1 0 1 0 1 0 1 1 7 8 9 4
struct Open { typedef int type; int value; __device__ int call(int); __device__ int operator+(int); };
class Closed { typedef int type; int value; __device__ int call(int); __device__ int operator+(int); __device__ Closed(); };
struct Guarded { __device__ int call(long); protected: int value; __device__ int call(int); };
template <class T> __device__ T &some();
#define ASK(name, ...) \
  template <class T> __device__ auto name(int) -> decltype(__VA_ARGS__, 0) { return 1; } \
  template <class T> __device__ int name(long) { return 0; }
ASK(has_value, some<T>().value) ASK(has_call, some<T>().call(1)) ASK(has_long_call, some<T>().call(1L))
ASK(has_sum, some<T>() + 1) ASK(can_be_made, T())
template <class> struct Void { typedef void type; };
template <class T, class = void> struct HasType { static const int value = 0; };
template <class T> struct HasType<T, typename Void<typename T::type>::type> { static const int value = 1; };

template <class T> class Outer {
  typedef int Number;
  struct Inner { __device__ Number get(); };
  Number value = 7;
  template <class U> friend __device__ auto peek(U &outer) -> decltype(outer.value);
  friend struct Reader;
public:
  template <class U> __device__ auto own(U &other) -> decltype(other.value) { return other.value + 1; }
  __device__ Number nested();
};
template <class T> __device__ typename Outer<T>::Number Outer<T>::Inner::get() { return 9; }
template <class T> __device__ typename Outer<T>::Number Outer<T>::nested() { return Inner().get(); }
template <class U> __device__ auto peek(U &outer) -> decltype(outer.value) { typedef typename U::Number Own; return Own(outer.value); }
struct Reader { template <class U> __device__ static typename U::Number size(U &) { return sizeof(typename U::Number); } };

__global__ void k(int *out) {
  Outer<int> outer;
  *out++ = has_value<Open>(0) && has_call<Open>(0);
  *out++ = has_value<Closed>(0) || has_call<Closed>(0);
  *out++ = has_value<Guarded>(0);
  *out++ = has_call<Guarded>(0);
  *out++ = has_long_call<Guarded>(0);
  *out++ = has_sum<Closed>(0);
  *out++ = has_sum<Open>(0);
  *out++ = can_be_made<Closed>(0);
  *out++ = can_be_made<Open>(0);
  *out++ = HasType<Closed>::value;
  *out++ = HasType<Open>::value;
  *out++ = !has_value<Outer<int>>(0);
  *out++ = peek(outer);
  *out++ = outer.own(outer);
  *out++ = outer.nested();
  *out++ = Reader::size(outer);
}
