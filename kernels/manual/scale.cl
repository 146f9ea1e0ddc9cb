kernel void scale(global REAL *data, REAL factor, uint length) {
    size_t i = get_global_id(0);
    if (i < length) data[i] = data[i] * factor + OFFSET;
}
