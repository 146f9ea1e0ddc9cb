// expect: 0 0 1 7 5 6 -2 1069547520 3 780 39 9
// items: 40
// A carry and a register last from one statement to the next, also through helpers.
__device__ __forceinline__ unsigned add_cc(unsigned a, unsigned b) { asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b)); return a; }
__device__ __forceinline__ unsigned addc_cc(unsigned a, unsigned b) { asm volatile("addc.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b)); return a; }
__device__ __forceinline__ unsigned addc(unsigned a, unsigned b) { asm volatile("addc.u32 %0, %0, %1;" : "+r"(a) : "r"(b)); return a; }
__device__ __align__(16) int table[4] = { 4, 5, 6, -2 };

__global__ void k(int *out) {
    unsigned lane, below;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    asm("mov.u32 %0, %lanemask_lt;" : "=r"(below));
    atomicAdd(&out[9], lane + threadIdx.x / 32 * 32 * (__popc(below) == lane));
    if (threadIdx.x != 39) return;
    unsigned zero = out[20], sum[3];
    sum[0] = add_cc(~zero, 1), sum[1] = addc_cc(~zero, 0), sum[2] = addc(zero, 0);
    out[0] = sum[0], out[1] = sum[1], out[2] = sum[2];

    asm volatile("{ .reg .u32 kept;");
    asm volatile("mov.u32 kept, 7; // It is read below.\n");
    asm volatile("mov.u32 %0, kept; }" : "=r"(out[3]));

    int *next = out + 4;
    asm("ld.global.nc.v2.u32 {%0, %1}, [%2 + 8];" : "=r"(sum[0]), "=r"(sum[1]) : "l"(table));
    asm("ld.global.u32 %0, [%1 + %2];" : "=r"(*next++) : "l"(table), "n"(4));
    asm volatile("st.global.u32 [%0], %1;" :: "l"(next), "r"(sum[0]) : "memory");
    asm("ld.global.s8 %0, [%1+-4];" : "=r"(out[6]) : "l"(table + 4));
    asm("mov.b32 %0, %1;" : "=r"(out[7]) : "f"(1.5f + zero));
    float three;
    asm("mov.b32 %0, 0f40400000;" : "=f"(three));
    out[8] = three;
    asm("mov.u32 %0, %%tid.x;" : "=r"(out[10]));
    asm volatile("" ::: "memory");
    out[11] = 9;
}
