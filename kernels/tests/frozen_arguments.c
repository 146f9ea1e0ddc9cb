// The helpers of frozen_arguments.cl.

int triangle(int count) {
    int sum = 0;
    for (int i = 1; i <= count; i++) sum += i;
    return sum;
}

int shrink(int *count) {
    int steps = 0;
    for (; *count > 1; *count /= 2) steps++;
    return steps;
}
