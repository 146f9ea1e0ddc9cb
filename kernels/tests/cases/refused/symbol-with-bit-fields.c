// refuse: the type of `states` has bit-fields
struct Flags { unsigned low : 1, high : 1; };
struct { struct Flags flags; } states[2];
int f(int i) { return states[i & 1].flags.low; }
