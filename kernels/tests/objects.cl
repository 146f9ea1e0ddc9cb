// The kernels of the tests of bound buffers, images and program state.

float doubled(size_t i) { return 2 * POS[i]; }
kernel void read_positions(global float *out) { out[get_global_id(0)] = doubled(get_global_id(0)) + symbol_len(POS); }
kernel void bump_both(global float *same) { POS[0] += 1; same[1] += POS[0]; }
kernel void unrelated(global int *out) { *out = sizeof(POS[0]); }

int width(void) { return get_image_width(PICTURE); }
// rusticl aborts on a function that takes a sampler, as this one will, unless it is `static` or a kernel.
static float4 through(read_only image2d_t image, float x) { return read_imagef(image, BLEND, (float2)(x, 0.5f)); }
kernel void paint() { write_imagef(PICTURE, (int2)(get_global_id(0), 0), (float4)(get_global_id(0) * width())); }
kernel void sample(global float *out) { out[0] = through(PICTURE, 1.0f).x; out[1] = width(); }
kernel void sample_arguments(global float *out, image2d_t image, sampler_t sampler) {
  *out = read_imagef(image, sampler, (float2)(0.5f, 0.5f)).y;
}

kernel void other_dimensions(global int *out) {
  out[0] = read_imagei(LINE, 2).w;
  out[1] = read_imageui(VOLUME, (int4)(1, 0, 1, 0)).x;
}

void drift(size_t i) { STATE.positions[i] += STATE.dt * read_imagef((STATE).inner.field, (int2)(i, 0)).x + STATE.inner.kick[1]; }
kernel void advance() { drift(get_global_id(0)); if (get_global_id(0) == 0) STATE.steps += symbol_len(STATE.positions); }
