// refuse: OpenCL C has no `__launch_bounds__`
kernel void __launch_bounds__(256) k(global int *o) { int i = 0; o[i] = i; }
