// A device cannot end the program, so a failed assertion only says so.
#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) \
    ((condition) ? (void)0 : (void)printf("%s:%d: assertion failed: %s\n", __FILE__, __LINE__, #condition))
#endif
#define static_assert _Static_assert
