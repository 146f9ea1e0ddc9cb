// refuse: more work than the limit
template <int N> struct Tree { Tree<N - 1> left, right; };
template <> struct Tree<0> { int leaf = 1; };
__global__ void k(int *out) { Tree<40> tree; }
