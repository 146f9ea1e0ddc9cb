// One kernel for each way of using a symbol. Each runs as one group of four work-items.

#define ME get_global_id(0)

__constant__ int own[2] = { 0, 9 };

int total(int count) { int sum = 0; for (int i = 0; i < count; i++) sum += TAPS[i]; return sum; }
int scaled(void) { return GAIN * total(symbol_len(TAPS)); }
kernel void uniform_loop(global int *out) { out[ME] = scaled(); }

kernel void guarded(global int *out) {
  int i;
  if (ME < 2) for (i = get_group_id(0); i < 2; i++) out[ME] += TAPS[i];
}

kernel void members(global int *out) { Knobs copy = KNOBS; out[ME] = copy.flag + KNOBS.shift.z + own[KNOBS.flag]; }

kernel void by_item(global int *out) { out[ME] = TAPS[ME]; }

int at(size_t index) { return TAPS[index]; }
size_t mirrored(void) { return 3 - ME; }
kernel void through_parameter(global int *out) { out[ME] = at(mirrored()); }

kernel void through_branch(global int *out) { int i = 0; if (ME == 0) i = 1; out[ME] = TAPS[i]; }

kernel void through_break(global int *out) { int i; for (i = 0; i < 4; i++) if (i == ME) break; out[ME] = TAPS[i]; }

void set(int *to) { *to = ME; }
kernel void through_pointer(global int *out) { int i; set(&i); out[ME] = TAPS[i]; }

kernel void escaping(global int *out) { global const int *p = TAPS + 1; out[ME] = p[1]; }

int second(void) { return TAPS[1] + GAIN; }
__attribute__((noinline)) int opaque(void) { return second(); }
kernel void not_inlined(global int *out) { out[ME] = opaque(); }

kernel void both(global int *out) { out[ME] = total(4) + at(mirrored()); }

kernel void sharing(global int *out) {
  int before = STATE[3 - ME];
  barrier(CLK_GLOBAL_MEM_FENCE);
  STATE[ME] = ME;
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[ME] = STATE[3 - ME] + before / 100;
}
