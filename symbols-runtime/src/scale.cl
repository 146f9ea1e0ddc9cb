kernel void scale(global REAL *data, REAL factor) {
    data[get_global_id(0)] = data[get_global_id(0)] * factor + OFFSET;
}
