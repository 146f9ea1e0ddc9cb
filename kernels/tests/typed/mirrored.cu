// The same for C++'s types.
#include <vector>
#include <cuda_fp16.h>

namespace app {
enum class Shading : unsigned char { Flat, Smooth = 3 };
struct Base { int id; };
template <class T, int N> struct Row { T cells[N]; };
struct __align__(32) Scene : Base {
    enum Kind { Indoor, Outdoor } kind;
    static const int LIGHTS = 2;
    Shading shading[LIGHTS];
    float3 lights[LIGHTS];
    long4 plane;
    half weight;
    Row<short, 3> local;
    unsigned flag : 1;
    float *heights;
};
__constant__ Scene scene;
}
struct Base { float other; };
struct OnlyOnHost { std::vector<int> all; };
using Pair = app::Row<int, 2>;
__device__ app::Shading chosen;
texture<float, 1> samples;

__global__ void draw(Pair *out, app::Shading shading) {
    const app::Scene &s = app::scene;
    out->cells[0] = s.id + s.kind + s.lights[1].z + s.plane.w + s.local.cells[2] + s.heights[1];
    out->cells[1] = tex1Dfetch(samples, 1);
    chosen = s.shading[1] == shading ? shading : app::Shading::Flat;
}

template <class T> __global__ void first(T *out) { out->other = 5; }
void host(Base *out) { first<<<1, 1>>>(out); }
