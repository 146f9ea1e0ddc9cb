// options: -symbols-global-constants
constant char word[] = "abc";
constant int numbers[] = { 1, 2 };
constant sampler_t nearest = CLK_FILTER_NEAREST | CLK_ADDRESS_NONE | CLK_NORMALIZED_COORDS_FALSE;
int initial(constant char *text) { return *text; }
kernel void k(global int *out) { *out = initial(word) + initial("z") + numbers[N]; }
