// host: k::n#1=2 k::n#2=30
kernel void k(global int *out) {
    { static int n = 1; n *= 2; }
    { static int n = 10; n *= 3; }
}
