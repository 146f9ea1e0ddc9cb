// Particles that follow a velocity field. STATE is a symbol, declared in examples/program_state.rs.

// rusticl 22.3 aborts on a helper that takes a sampler, unless it is static.
static float2 velocity(float2 position) { return read_imagef(STATE.field, STATE.blend, position).xy; }

void leave_trail(float2 position) {
    int2 pixel = clamp(convert_int2(position * STATE.side), (int2)(0), (int2)(STATE.side - 1));
    atomic_inc(&STATE.trails[pixel.y * STATE.side + pixel.x]);
}

// One step of the midpoint method.
kernel void advance() {
    float2 position = STATE.positions[get_global_id(0)];
    position += STATE.dt * velocity(position + STATE.dt / 2 * velocity(position));
    STATE.positions[get_global_id(0)] = position;
    leave_trail(position);
}
