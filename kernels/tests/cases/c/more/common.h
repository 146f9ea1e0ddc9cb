typedef struct { int first, second; } Pair;
enum colour { RED, GREEN };
struct opaque;
extern const int table[];
Pair make_pair(int, enum colour);
struct opaque *the_opaque(void);
int opaque_value(const struct opaque *);
static inline int twice(int x) { return 2 * x; }
