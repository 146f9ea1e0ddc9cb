#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#elif __IS_CUDA__
#define assert(...) ((__VA_ARGS__) ? (void)0 : __fail("assertion failed: " #__VA_ARGS__))
#else
// OpenCL C takes no real number as the condition of `?:`.
#define assert(condition) (!(condition) ? __stop_at_fault("assertion failed: " #condition) : (void)0)
#endif
#define static_assert _Static_assert
