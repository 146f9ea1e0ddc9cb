// Operands that are made of bits, so that a device needs no `double` for those of other types.

// A number of a binary format. The special ones come first, then numbers of about one size, and then any bits.
template <int fraction, int exponent> __device__ Bits pattern(int operand) {
    const Bits unit = 1ull << fraction, infinity = ((1ull << exponent) - 1) << fraction, sign = infinity + unit, one = infinity >> 1 & -unit;
    Bits specials[SPECIALS] = { 0, sign, one, sign + one, infinity, sign + infinity, infinity + unit / 2, infinity - 1, 1, unit,
        sign + unit - 1, one + 1, sign + one + unit + unit / 4 };
    if (special(operand) >= 0) return specials[special(operand)];
    return threadIdx.x < 220 ? (noise(operand) & (sign + 8 * unit - 1)) + one - 2 * unit : noise(operand) & (2 * sign - 1);
}

// The next of a sequence, whose bits come in runs, so that sums cancel and results are near ties.
__device__ Bits next_bits(Bits &state) {
    state = (state ^ state >> 29) * 0xd6e8feb86659fd93 + 0x9e3779b97f4a7c15;
    Bits bits = state ^ state >> 32, run = (~0ull >> (state >> 58)) << (state >> 52 & 63);
    return state >> 50 & 1 ? bits : state >> 51 & 1 ? bits | run : bits & ~run;
}

__device__ Bits mixed(Bits so_far, Bits more) { return (so_far ^ so_far >> 29) * 0xd6e8feb86659fd93 + more; }

// A checksum of an expression's values, at a sequence of operands that each thread has for itself.
#define CHECKSUM(name, count, ...) \
    __device__ Bits name() { \
        Bits state = noise(0), sum = 0; \
        for (int turn = 0; turn < count; turn++) { \
            Bits p = next_bits(state), q = next_bits(state), r = next_bits(state); \
            __VA_ARGS__ \
        } \
        return sum; \
    }
#define ADD(...) sum = mixed(sum, __VA_ARGS__);
