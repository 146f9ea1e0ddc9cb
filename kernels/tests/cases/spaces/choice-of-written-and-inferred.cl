// expect: 5 7
constant const int five = 5, seven = 7;
constant const int *constant const written = &five;
const int *const inferred = &seven;
kernel void k(global int *o) {
    for (int i = 0; i < 2; i++) o[i] = **(i ? &inferred : &written);
}
