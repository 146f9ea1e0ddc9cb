// One sample of light for each pixel. All state is in symbols, so a snapshot has all that the next sample needs.

constant sampler_t TILED = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;

typedef struct {
    float3 origin, direction;
} Ray;

float uniform_random(uint *seed) {
    *seed = *seed * 747796405u + 2891336453u;
    uint bits = (*seed ^ *seed >> 16) * 0x45d9f3bu;
    return (bits >> 8) * 0x1p-24f;
}

float3 on_unit_sphere(uint *seed) {
    float z = 2 * uniform_random(seed) - 1, angle = 2 * M_PI_F * uniform_random(seed), radius = sqrt(1 - z * z);
    return (float3)(radius * cos(angle), radius * sin(angle), z);
}

// The first ball that the ray meets, or -1.
int nearest(Ray ray, float *distance) {
    int found = -1;
    *distance = INFINITY;
    for (int i = 0; i < symbol_len(BALLS); i++) {
        float3 to_centre = BALLS[i].centre - ray.origin;
        float along = dot(to_centre, ray.direction);
        float inside = along * along - dot(to_centre, to_centre) + BALLS[i].radius * BALLS[i].radius;
        if (inside < 0) continue;
        float t = along - sqrt(inside) > 1e-3f ? along - sqrt(inside) : along + sqrt(inside);
        if (t > 1e-3f && t < *distance) {
            *distance = t;
            found = i;
        }
    }
    return found;
}

float3 reflected(float3 direction, float3 normal) { return direction - 2 * dot(direction, normal) * normal; }

float3 through_glass(float3 direction, float3 normal, float index, uint *seed) {
    bool is_entering = dot(direction, normal) < 0;
    float ratio = is_entering ? 1 / index : index;
    normal = is_entering ? normal : -normal;
    float cosine = -dot(direction, normal), squared = 1 - ratio * ratio * (1 - cosine * cosine);
    float head_on = pown((1 - index) / (1 + index), 2);
    if (squared < 0 || uniform_random(seed) < mix(head_on, 1.0f, pown(1 - cosine, 5))) return reflected(direction, normal);
    return ratio * direction + (ratio * cosine - sqrt(squared)) * normal;
}

float3 trace(Ray ray, uint *seed) {
    float3 kept = 1;
    for (int bounce = 0; bounce < CAMERA.bounces; bounce++) {
        float distance;
        int hit = nearest(ray, &distance);
        if (hit < 0) return kept * mix((float3)(0.9f, 0.85f, 0.8f), (float3)(0.3f, 0.45f, 0.8f), fabs(ray.direction.y));
        ray.origin += distance * ray.direction;
        float3 normal = normalize(ray.origin - BALLS[hit].centre);
        Material material = BALLS[hit].material;
        switch (material.tag) {
        case Material_Matte:
            kept *= read_imagef(TEXTURES[material.Matte.texture], TILED, material.Matte.scale * ray.origin.xz).xyz;
            ray.direction = normal + 0.999f * on_unit_sphere(seed);
            break;
        case Material_Metal:
            kept *= material.Metal.tint;
            ray.direction = reflected(ray.direction, normal) + material.Metal.fuzz * on_unit_sphere(seed);
            break;
        case Material_Glass:
            ray.direction = through_glass(ray.direction, normal, material.Glass.index, seed);
            break;
        case Material_Lamp:
            return kept * material.Lamp._0;
        }
        ray.direction = normalize(ray.direction);
    }
    return 0;
}

kernel void add_sample() {
    size_t pixel = get_global_id(1) * get_global_size(0) + get_global_id(0);
    uint seed = SEEDS[pixel];
    float x = get_global_id(0) + uniform_random(&seed) - get_global_size(0) / 2.0f;
    float y = get_global_size(1) / 2.0f - get_global_id(1) - uniform_random(&seed);
    float3 towards = (float3)(x, y, -CAMERA.zoom * get_global_size(1));
    Ray ray = { vload3(0, CAMERA.position), normalize(towards) };
    LIGHT[pixel] += (float4)(trace(ray, &seed), 1);
    SEEDS[pixel] = seed;
}
