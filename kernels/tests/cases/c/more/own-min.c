int min(int a, int b) { return 100 + a + b; }
