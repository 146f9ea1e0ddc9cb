// A separable Gaussian blur. RADIUS, TAPS and HISTOGRAM are symbols, declared in examples/blur.rs.

float tap(int offset) { return TAPS[abs(offset)]; }

void tally(uchar4 pixel) { atomic_inc(&HISTOGRAM[(54 * pixel.x + 183 * pixel.y + 19 * pixel.z) >> 8]); }

// The index of the pixel this far from the work-item's own. Edges repeat.
size_t neighbour(int dx, int dy) {
    size_t x = clamp((int)get_global_id(0) + dx, 0, (int)get_global_size(0) - 1);
    size_t y = clamp((int)get_global_id(1) + dy, 0, (int)get_global_size(1) - 1);
    return y * get_global_size(0) + x;
}

// Colours are weighted by alpha, so that those of transparent pixels do not bleed.
kernel void blur_rows(global const uchar4 *in, global float4 *out) {
    float4 sum = 0;
    for (int offset = -RADIUS; offset <= RADIUS; offset++) {
        float4 pixel = convert_float4(in[neighbour(offset, 0)]);
        sum += tap(offset) * (float4)(pixel.xyz * pixel.w, pixel.w);
    }
    out[neighbour(0, 0)] = sum;
}

kernel void blur_columns(global const float4 *in, global uchar4 *out) {
    float4 sum = 0;
    for (int offset = -RADIUS; offset <= RADIUS; offset++)
        sum += tap(offset) * in[neighbour(0, offset)];
    uchar4 pixel = convert_uchar4_sat_rte((float4)(sum.xyz / fmax(sum.w, FLT_MIN), sum.w));
    out[neighbour(0, 0)] = pixel;
    tally(pixel);
}
