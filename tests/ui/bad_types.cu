struct Shape { virtual int sides(); int id; };
struct OnlyOnHost { virtual ~OnlyOnHost(); };
__global__ void k() {}
