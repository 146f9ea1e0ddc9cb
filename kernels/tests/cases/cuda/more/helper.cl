int from_opencl(int v) { return v + 1; }
