float4 at(float x) { return read_imagef(IMAGE, SAMPLER, (float2)(x, 0.5f)); }
kernel void look(global float4 *out) { *out = at(get_image_width(IMAGE) / 2); }
kernel void paint() { write_imagef(IMAGE, (int2)(get_global_id(0), 0), (float4)(1)); }
