// expect: 1 2 3 3 4 0 7 1 4 2 101 123
__device__ int copies;
struct Counted {
  int value;
  __device__ Counted() : value(7) {}
  __device__ Counted(const Counted &other) : value(other.value) { copies++; }
};
struct Sized {
  short member;
  __device__ int bytes() { return [=] { return sizeof(this->member) + sizeof(member); }(); }
};
template <class... Each> struct Overloaded : Each... { using Each::operator()...; };
template <class... Each> __device__ Overloaded<Each...> overloaded(Each... each) { return { each... }; }
__global__ void k(int *out) {
  Counted counted;
  *out++ = [=](int counted) { return counted; }(1);
  *out++ = [=](const int &counted) { return counted; }(2);
  *out++ = [=] { int counted = 3; return counted; }();
  *out++ = [=] { int sum = 0; for (int counted = 0; counted < 3; counted++) sum += counted; return sum; }();
  *out++ = [=] { return sizeof(counted); }();
  *out++ = copies;
  *out++ = [=] { { int counted = 0; } return counted.value; }();
  *out++ = copies;
  *out++ = Sized().bytes();

  int number = 1, &reference = number;
  *out++ = [=] { return [=]() mutable { return ++number; }(); }();
  [&] {
    decltype(number) copy = number;
    decltype(reference) alias = reference;
    copy += 10;
    alias += 100;
  }();
  *out++ = number;

  auto any = overloaded([](int) { return 1; }, [](float) { return 2; }, [](auto *) { return 3; });
  *out++ = any(0) * 100 + any(0.0f) * 10 + any(&number);
}
