// refuse: `template` is C++
template <typename T> T twice(T v) { int i = 2; return i * v; }
