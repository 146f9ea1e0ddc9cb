// expect: 230 101 21 194 2 5 41 9 9 38 10 11 36 411 12 12
template <class... T> __device__ int count(T...) { return sizeof...(T); }
__device__ int sum() { return 0; }
template <class T, class... Rest> __device__ int sum(T first, Rest... rest) { return first + sum(rest...); }
template <class T> __device__ int which(T) { return 1; }
template <class T, class... Rest> __device__ int which(T, Rest...) { return 2; }
template <class... T> __device__ int left(T... v) { return (100 - ... - v); }
template <class... T> __device__ int right(T... v) { return (v - ...); }
template <class... T> __device__ bool all(const T &...v) { return (... && v); }
template <class... T> __device__ void bump(T &...v) { ((v += sizeof(T)), ...); }
template <class T> struct Bare { typedef T type; };
template <class T> struct Bare<T &> { typedef T type; };
template <class F, class... T> __device__ auto call(F f, T &&...v) -> decltype(f(static_cast<T &&>(v)...)) { return f(static_cast<T &&>(v)...); }
struct Swap { __device__ int operator()(int &a, int &&b) const { return a = b; } };

template <int... N> struct Numbers { static constexpr int sum = (N + ... + 0), length = sizeof...(N); };
template <int Count, int... N> struct Upto { typedef typename Upto<Count - 1, Count - 1, N...>::type type; };
template <int... N> struct Upto<0, N...> { typedef Numbers<N...> type; };
template <int... N> using Indices = Numbers<N...>;
template <int... N> __device__ int weighted(const int *row, Indices<N...>) { int each[] = { row[N] * (N + 1)... }; return sum(each[N]...); }
template <int... A, int... B> __device__ int dot(Numbers<A...>, Numbers<B...>) { return (0 + ... + (A * B)); }
template <class... T> __device__ int nested(T... v) { return sum(sum(v...) * v...); }

template <class... T> struct Tuple {};
template <class T, class... Rest> struct Tuple<T, Rest...> : Tuple<Rest...> {
    T head;
    __device__ Tuple(T head, Rest... rest) : Tuple<Rest...>(rest...), head(head) {}
};
template <int N, class T, class... Rest> __device__ auto &get(Tuple<T, Rest...> &tuple) {
    if constexpr (N == 0) return tuple.head;
    else return get<N - 1>(static_cast<Tuple<Rest...> &>(tuple));
}
struct A { int a; };
struct B { short b; };
template <class... Base> struct Joined : Base... { __device__ Joined(const Base &...base) : Base(base)... {} };

__global__ void k(int *out) {
    out[0] = count() + 10 * count(1, 2.0f, out) + 100 * count<long, char>(1, 2);
    out[1] = sum(1, 'a', 3L), out[2] = which(1) + 10 * which(1, 2);
    out[3] = left(1, 2, 3) + left(), out[4] = right(1, 2, 3), out[5] = all() + 2 * all(1, out, 0) + 4 * all(true, 2);
    int i = 0;
    char c = 0;
    bump(i, c);
    bump();
    out[6] = 10 * i + c;
    out[7] = call(Swap(), i, 9), out[8] = i;
    int row[] = { 5, 6, 7 };
    out[9] = weighted(row, Upto<3>::type()), out[10] = Upto<5>::type::sum + 100 * Numbers<>::length;
    out[11] = dot(Numbers<1, 2>(), Numbers<3, 4>()), out[12] = nested(1, 2, 3);
    Tuple<int, char, float> tuple(1, 2, 3.5f);
    get<1>(tuple) += 4;
    out[13] = get<0>(tuple) + 10 * get<1>(tuple) + 100 * get<2>(tuple), out[14] = sizeof(tuple);
    Joined<A, B> joined(A{ 3 }, B{ 4 });
    out[15] = joined.a * joined.b;
}
