// Prices European calls on a Cox-Ross-Rubinstein tree. The symbols and `Call` are declared in examples/binomial.rs.

#define STEPS 128

// What the call pays at expiry, after `ups` of the steps have gone up.
float payoff(Call call, int ups) {
    return fmax(call.spot * exp(call.log_up * (2 * ups - STEPS)) - call.strike, 0.0f);
}

// Each work-group prices one call, walking the tree back from its leaves.
kernel void price(uint first) {
    // A level is written to one row while the level after it is read from the other.
    local float rows[2][STEPS + 1];
    size_t index = first + get_group_id(0);
    Call call = CALLS[index];
    int item = get_local_id(0), items = get_local_size(0);

    for (int node = item; node <= STEPS; node += items) rows[STEPS % 2][node] = payoff(call, node);
    for (int level = STEPS - 1; level >= 0; level--) {
        barrier(CLK_LOCAL_MEM_FENCE);
        local const float *later = rows[(level + 1) % 2];
        for (int node = item; node <= level; node += items)
            rows[level % 2][node] = call.up_weight * later[node + 1] + call.down_weight * later[node];
    }
    if (item == 0) PRICES[index] = rows[0][0];
}
