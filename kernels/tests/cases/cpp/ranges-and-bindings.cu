// expect: 1 2 3 15 111 32 37 7218 9 16
#include <initializer_list>
struct Span { int *first; int length; __device__ int *begin() const { return first; } __device__ int *end() const { return first + length; } };
struct Stride {
    int at, step;
    __device__ int operator*() const { return at; }
    __device__ Stride &operator++() { return at += step, *this; }
    __device__ bool operator!=(int end) const { return at < end; }
};
namespace grid {
struct Steps { int count, step; };
__device__ Stride begin(Steps steps) { return { 0, steps.step }; }
__device__ int end(Steps steps) { return steps.count; }
}
struct Pair { int key; float value; };
struct Later : Pair {};
struct Bits { unsigned low : 4, high : 4; };
__device__ Pair divide(int a, int b) { return { a / b, (float)(a % b) }; }

__global__ void k(int *out) {
    for (int &v : Span{ out, 3 }) v = &v - out + 1;
    for (auto i : grid::Steps{ 10, 3 }) {
        if (i == 3) continue;
        out[3] += i;
    }
    for (int weight : { 1, 10, 100 }) out[4] += weight * out[0];
    auto [quotient, rest] = divide(17, 5);
    out[5] = 10 * quotient + rest;
    Pair pairs[2] = { { 1, 2 }, { 3, 4 } };
    for (auto &[key, value] : pairs) key += value;
    for (const auto [key, value] : pairs) out[6] = 10 * out[6] + key;
    int row[2] = { 7, 8 };
    auto [copy, other] = row;
    auto &[first, second] = row;
    first = 1, other = 2;
    out[7] = 1000 * copy + 100 * other + 10 * row[0] + second;
    if (auto [a, b] = Later{ { 5, 6 } }; a < b) out[8] = a + sizeof(decltype(b));
    Bits bits = { 1, 2 };
    auto &[low, high] = bits;
    high = 31;
    out[9] = bits.high + low;
}
