inline __device__ int next() { static int count = 10; return ++count; }
template <class T> __device__ int next_of() { static int count; return ++count; }
inline __device__ const int *primes() { static const int table[] = { 2, 3, 5 }; return table; }
struct Tally { __device__ static int next() { static int count; return ++count; } };
static __device__ int next_here() { static int count; return ++count; }
namespace { struct Own {}; }
