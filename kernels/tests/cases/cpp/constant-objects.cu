// expect: 2221 808 16 26 3020 5 10 1118 52 353 52 118
struct Step { float x, y; __device__ constexpr Step(float a = 7, float b = 8) : x(a), y(a + b) {} __device__ constexpr float sum() const { return x + y; } };
template <int N> struct Squares { int of[N]; __device__ constexpr Squares() : of() { for (int i = 0; i < N; i++) of[i] = i * i; } };
struct View { const int *first; int length; __device__ constexpr View(const int *all, int skipped) : first(all + skipped), length(3 - skipped) {} };
struct Sized { int rows = 2, columns = rows + 1, cells = rows * columns; };
struct Particle { float x = 0; int alive = 1; };
constexpr int lengths[] = { 2, 3, 5 };
constexpr int span = 9, last(span - 1);
constexpr Step unit(1, 1);
__constant__ Step steps[3] = { Step(1, 0), { 0, 2 } };
__device__ constexpr Squares<5> squares;
__device__ const int numbers[] = { 4, 5, 6 };
__device__ View view(numbers, 1);
__device__ Sized sized = { 4 };
__device__ Particle particles[100000];
__device__ int tally = 8, row[2] = { 1, 2 };
template <int *where, int &other> __device__ int bump() { return ++*where + other; }
typedef int __attribute__((aligned(16))) Spaced;
struct Apart { char c; Spaced v; };
struct Stage { virtual ~Stage() {} };
struct Mixer : Stage { enum { GAIN = 5 }; static const int LANES = 3; };
enum shade { pale, mid, deep };
#define SQUARE(v) ({ int once = (v); once * once; })
__device__ int corner(const int ((*rows)[2])) { return rows[1][1]; }
__device__ int first_odd(const int *all) { for (int i = 0;; i++) (void)({ if (all[i] % 2) return i; 0; }); }

__global__ void k(int *out) {
    out[0] = steps[0].y + 10 * steps[1].y + 100 * steps[2].sum();
    int own[lengths[2] + (int)unit.sum()];
    out[1] = sizeof own / sizeof(int) + 100 * last;
    static_assert(squares.of[3] == 9, "");
    out[2] = squares.of[out[63] + 4], out[3] = view.first[1] + 10 * view.length;
    Sized local{ out[63] + 5 };
    out[4] = sized.cells + 100 * local.cells;
    Particle some[5000] = { { 2, 3 } };
    out[5] = particles[99999].alive + some[0].alive + some[4999].alive;
    static constexpr Step kept(6, 0);
    constexpr Step near(2, 2);
    constexpr int width = near.y;
    char bytes[width];
    out[6] = kept.y + sizeof bytes;
    out[7] = bump<&tally, tally>() + 100 * bump<row, tally>();
    out[8] = sizeof(Apart) + alignof(Spaced) + sizeof(Spaced);
    int shade = 1;
    out[9] = shade::deep + shade + 10 * Mixer::GAIN + 100 * Mixer::LANES;
    int calls = 0;
    out[10] = SQUARE(++calls + 5) + (calls > 5 && SQUARE(++calls)) + SQUARE(SQUARE(2));
    int grid[2][2] = { { 4, 6 }, { 7, 8 } };
    out[11] = corner(grid) + 10 * calls + 100 * first_odd(numbers);
}
