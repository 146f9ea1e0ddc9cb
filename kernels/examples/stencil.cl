// One step of the heat equation in a periodic box. SIZE and WEIGHTS are declared in examples/stencil.rs.

// The index of a cell that is less than one box outside the grid.
int cell(int3 at) {
    at = (at + SIZE) % SIZE;
    return (at.z * SIZE.y + at.y) * SIZE.x + at.x;
}

// The sum of the two cells that are `away` from `at`.
float either_side(global const float *field, int3 at, int3 away) {
    return field[cell(at - away)] + field[cell(at + away)];
}

kernel void diffuse(global const float *before, global float *after) {
    int3 at = (int3)((int)get_global_id(0), (int)get_global_id(1), (int)get_global_id(2));
    float sum = WEIGHTS[0] * before[cell(at)];
    for (int d = 1; d < symbol_len(WEIGHTS); d++) {
        sum += WEIGHTS[d] * (either_side(before, at, (int3)(d, 0, 0)) + either_side(before, at, (int3)(0, d, 0)) +
                             either_side(before, at, (int3)(0, 0, d)));
    }
    after[cell(at)] = sum;
}
