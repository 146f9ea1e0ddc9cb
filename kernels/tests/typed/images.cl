kernel void sample(read_only image2d_t image, sampler_t sampler, global float4 *out) {
    *out = read_imagef(image, sampler, (int2)(1, 0));
}
