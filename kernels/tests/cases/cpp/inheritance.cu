// expect: 23 7 12 4 3 12 12 16 10 54376 16909060 8 18 16 21 842 1221 53
#include <stddef.h>
struct Named { int id; __device__ int twice() const { return 2 * id; } static const int KIND = 4; typedef short Small; };
struct Sized { float size = 1.5f; __device__ int which() const { return 1; } __device__ operator float() const { return size; } };
struct Item : Named, Sized { int count; __device__ int which() const { return 10 + Sized::which(); } };
struct Tag {};
struct Tagged : Tag { int v; };
struct Twice : Tag { Tag first; char c; };
struct Open { int a = 1; char b = 2; };
struct Tight : Open { char c = 3; short d = 4; int e = 5; };
struct Held { float *to; int length; __device__ Held(float *to, int length) : to(to), length(length) {} };
struct View : Held { int step; __device__ View(float *to) : Held(to, 4), step(2) {} __device__ float &at(int i) { return to[i * step]; } };
struct Plain { int a; char b; };
struct Loose : Plain { char c; };

template <class Own> struct Shape { __device__ int doubled() { return 2 * static_cast<Own *>(this)->area(); } };
struct Square : Shape<Square> { int side; __device__ int area() { return side * side; } };
template <class T> struct Box { T v; __device__ Box(T v) : v(v) {} __device__ Box(T a, T b) : v(a + b) {} __device__ int get() { return 1; } };
__device__ int get() { return 2; }
template <class T> struct Labelled : Box<T> {
    using Box<T>::Box;
    int label = 7;
    __device__ int both() { return 10 * get() + this->get(); }
};
template <class T> __device__ T inside(const Box<T> &box) { return box.v; }
struct Deep : Item {};
__device__ int pick(const Named &) { return 1; }
__device__ int pick(const Item &) { return 2; }
__device__ int pick(void *) { return 3; }
__device__ int pick(Named *) { return 4; }
__device__ int sliced(Named named) { return named.id; }
struct Loud { __device__ int f(int) { return 1; } __device__ int operator()(int v) const { return v + 1; } };
struct Louder : Loud { using Loud::f; __device__ int f(float) { return 2; } };
template <int N> struct Even : Even<N - 2> {};
template <> struct Even<0> { static constexpr bool value = true; };

__global__ void k(int *out) {
    Item item{ { 3 }, { 2.5f }, 9 };
    out[0] = item.twice() + item.which() + Item::KIND + sizeof(Item::Small);
    Sized *sized = &item;
    Item *none = out[63] ? &item : nullptr;
    out[1] = (static_cast<Item *>(sized)->count == 9) + 2 * (sized == &item) + 4 * (static_cast<Sized *>(none) == nullptr);
    out[2] = (char *)sized - (char *)&item + static_cast<Item &>(*sized).id + (int)(item * 2);
    out[3] = sizeof(Tagged), out[4] = sizeof(Twice), out[5] = sizeof(Tight), out[6] = sizeof(Loose), out[7] = sizeof(View);
    out[8] = offsetof(Tight, d) + offsetof(Item, size);
    Tight tight;
    static_cast<Open &>(tight) = Open{ 6, 7 };
    Tight other = tight;
    out[9] = other.a + 10 * other.b + 100 * other.c + 1000 * other.d + 10000 * other.e;
    Tagged tagged{ {}, 0x01020304 };
    static_cast<Tag &>(tagged) = Tag{};
    out[10] = tagged.v;
    View view((float *)out + 32);
    view.at(1) = 2.0f;
    out[11] = view.length + view.step + view.at(1);
    Square square;
    square.side = 3;
    out[12] = square.doubled();
    Labelled<int> labelled(4, 5);
    out[13] = inside(labelled) + labelled.label, out[14] = labelled.both();
    Deep deep{};
    deep.id = 8;
    out[15] = pick(deep) + 10 * pick(&deep) + 100 * sliced(deep);
    Louder louder;
    out[16] = louder.f(1) + 10 * louder.f(1.0f) + 100 * louder(1) + 1000 * Even<6>::value;
    Named named = item;
    (out[63] ? named : item).id = 5;
    out[17] = named.id + 10 * item.id;
}
