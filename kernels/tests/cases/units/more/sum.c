int sum(const int *values, int count) { int total = 0; while (count--) total += *values++; return total; }
