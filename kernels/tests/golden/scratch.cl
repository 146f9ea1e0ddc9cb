kernel void k(global int *out) { NOTES[1]++; if (get_local_id(0) == 0) GROUP = 2; ITEM = 3; *out = ITEM; }
