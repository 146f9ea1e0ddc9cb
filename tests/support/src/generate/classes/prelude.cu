__device__ void note(unsigned &log, unsigned value) { log = log * 31 + value; }

template <class T> __device__ unsigned bytes_of(const T &object) {
    unsigned log = sizeof(T) * 100 + alignof(T);
    for (unsigned i = 0; i < sizeof(T); i++) note(log, ((const unsigned char *)&object)[i]);
    return log;
}

// It notes when it is copied and when it ends.
struct Guard {
    unsigned *log;
    int id;
    __device__ Guard(unsigned &log, int id) : log(&log), id(id) { note(log, id); }
    __device__ Guard(const Guard &other) : log(other.log), id(other.id + 100) { note(*log, id); }
    __device__ ~Guard() { note(*log, -id); }
};

struct Guards : Guard {
    Guard member;
    __device__ Guards(unsigned &log, int id) : Guard(log, id), member(log, id + 50) {}
};

__device__ Guard guard(unsigned &log, int id) { return Guard(log, id); }
__device__ int id_of(const Guard &guard) { return guard.id; }

struct Pair { int first; short second; };
struct Range {
    int from, to;
    struct Cursor {
        int at;
        __device__ int operator*() const { return at; }
        __device__ void operator++() { at++; }
        __device__ bool operator!=(const Cursor &other) const { return at < other.at; }
    };
    __device__ Cursor begin() const { return { from }; }
    __device__ Cursor end() const { return { to }; }
};

template <class... T> __device__ unsigned leftwards(T... values) { return (7u - ... - values); }
template <class... T> __device__ unsigned rightwards(T... values) { return (values - ... - 7u); }
template <class... T> __device__ unsigned sizes(const T &...values) { return (sizeof...(T) + ... + (sizeof(T) * values)); }
template <class... T> __device__ unsigned in_order(T &&...values) { unsigned log = 0; (note(log, values), ...); return log; }
template <class F, class... T> __device__ unsigned apply(F &&f, T... values) { return f(values...); }
