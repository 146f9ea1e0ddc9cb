#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#elif __IS_CUDA__
#define assert(condition) \
    ((condition) ? (void)0 : (void)printf("%s:%d: assertion failed: %s\n", __FILE__, __LINE__, #condition))
#else
// OpenCL C takes no real number as the condition of `?:`.
#define assert(condition) (!(condition) ? __stop_at_fault("assertion failed: " #condition) : (void)0)
#endif
#define static_assert _Static_assert
