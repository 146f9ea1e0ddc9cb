// expect: 6 30 100 23 36 4 9 12 3 22 11 7 111 14 17 11 9
template <class F> __device__ int twice(F f) { return f(f(1)); }
template <class F> __device__ void each(int n, F &&f) { for (int i = 0; i < n; i++) f(i); }
__device__ auto adder(int by) { return [by](int v) { return v + by; }; }
__device__ int through(int (*f)(int), int v) { return f(v); }
struct Counter {
    int count, step;
    __device__ int next() const { return count + step; }
    __device__ int run() {
        auto bump = [this] { count += step; };
        bump();
        auto copy = [*this]() mutable { return count += 100; };
        int seen = copy();
        return seen + [=] { return next(); }() + [&] { return this->count; }();
    }
};
template <class... T> __device__ int later(T... values) { return [=] { return (values + ... + 0); }(); }

__global__ void k(int *out) {
    int a = 3, row[3] = { 1, 2, 3 };
    const int n = 2;
    auto by_copy = [=] { return a + row[2]; };
    auto by_reference = [&] { return a + row[2]; };
    a = 10, row[2] = 20;
    out[0] = by_copy(), out[1] = by_reference();
    out[2] = twice([a](int v) { return v * a; });
    each(3, [&](int i) { out[3] += row[i]; });
    auto counter = [left = a * 2, &seen = row[0]]() mutable { seen++; return --left; };
    counter();
    auto copied = counter;
    out[4] = counter() + copied(), out[5] = row[0];
    out[6] = adder(4)(5);
    auto any = [](auto x, const auto &y) { return x * y; };
    out[7] = any(2, 3) + any(1.5f, 4);
    out[8] = [](auto... all) -> int { return sizeof...(all); }(1, 'c', 2.0f);
    out[9] = [&] { int own[n] = { a }; return [&, n2 = n] { return own[0] + n2 + a++; }(); }();
    out[10] = a;
    out[11] = through([](int v) { return v + n; }, 5);
    out[12] = Counter{ 1, 2 }.run();
    out[13] = later(1, 2, a);
    out[14] = sizeof(by_copy) + sizeof(any);
    out[15] = [a](int v) { int a2 = a; { int a = 1; v += a; } if (v > 2) return a2; return v; }(7);
    [&]() -> int & { return row[1]; }() = 9;
    out[16] = row[1];
}
