// expect: 215 0 0
// The answers are those of g++ with the toolkit's headers. The output is how many were compared, and the line and
// the differing bits of each that is wrong. nvcc agrees, except that it converts a `volatile Pod` to a `Pod`, and
// calls `EitherCopies` and `Anonymous` trivially copyable.
#include <array>
#include <type_traits>
#include <utility>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#define D __device__
using namespace std;
enum Plain { one };
enum class Scoped : short { two };
typedef int Function(int);
struct Empty {};
struct Pod { int v; };
struct Public : Pod {};
struct Private : private Pod {};
struct Protected : protected Pod {};
class Unsaid : Pod {};
struct Below : Private {};
struct Other : Pod {};
struct Twice : Public, Other {};
struct Constant { const int v; };
struct Preset { const int v = 1; };
struct ConstantPod { const Pod v; };
struct ConstantEmpty { const Empty v; };
struct Refers { int &v; };
struct RefersToRvalue { int &&v; };
struct HoldsConstant { Constant v[2]; };
struct Ends { D ~Ends() {} };
struct EndsOnHost { ~EndsOnHost(); };
struct EndsByDefault { ~EndsByDefault() = default; };
struct NeverEnds { ~NeverEnds() = delete; };
class EndsPrivately { D ~EndsPrivately() {} };
struct Copies { D Copies() {} D Copies(const Copies &) {} };
struct CopiesOnHost { CopiesOnHost(); CopiesOnHost(const CopiesOnHost &); };
struct CopiesVariables { D CopiesVariables(CopiesVariables &) {} };
struct CopiesExplicitly { D explicit CopiesExplicitly(const CopiesExplicitly &) {} };
struct Moves { Moves() = default; Moves(Moves &&) = default; Moves &operator=(Moves &&) = default; };
struct MovesOnly { D MovesOnly(MovesOnly &&) {} };
struct NeverMoves { NeverMoves(const NeverMoves &) = default; NeverMoves(NeverMoves &&) = delete; };
struct Pinned { Pinned() = default; Pinned(const Pinned &) = delete; Pinned &operator=(const Pinned &) = delete; };
struct HoldsMoves { Moves v; };
struct HoldsNeverMoves { NeverMoves v; };
struct FromPinned : Pinned {};
class Sealed { Sealed(const Sealed &); void operator=(const Sealed &); protected: D Sealed() {} };
struct FromSealed : Sealed {};
struct Guarded { protected: Guarded() = default; Guarded(const Guarded &) = default; ~Guarded() = default; };
struct FromGuarded : Guarded {};
struct HoldsGuarded { Guarded v; };
class MadePrivately { D MadePrivately() {} };
struct OfInt { D OfInt(int) {} };
struct OfIntOnHost { explicit OfIntOnHost(int); };
struct HoldsOfInt { OfInt v; };
struct Inherits : OfInt { using OfInt::OfInt; };
struct Explicit { D explicit Explicit(int = 0) {} D explicit operator int() const { return 0; } };
struct ToInt { D operator int() const { return 0; } };
struct Swaps { D Swaps &operator=(Swaps) { return *this; } };
struct AssignsConstant { D void operator=(const AssignsConstant &) const {} };
struct Forwards { template <class T> D Forwards(T &&) {} };
union Either { int i; float f; };
union EitherCopies { int i; Copies c; };
union EitherEnds { int i; Ends e; };
struct Anonymous { union { int i; Copies c; }; };
struct HoldsHalves { half2 v; };

// The first answer is the lowest bit.
template <bool... all> __host__ D constexpr unsigned packed() {
  unsigned sum = 0, bit = 1;
  ((sum += all * bit, bit *= 2), ...);
  return sum;
}
template <class T> constexpr unsigned kind = packed<
  is_void_v<T>, is_null_pointer_v<T>, is_integral_v<T>, is_floating_point_v<T>, is_arithmetic_v<T>, is_signed_v<T>,
  is_unsigned_v<T>, is_fundamental_v<T>, is_compound_v<T>, is_scalar_v<T>, is_object_v<T>, is_pointer_v<T>,
  is_array_v<T>, is_enum_v<T>, is_class_v<T>, is_union_v<T>, is_function_v<T>, is_reference_v<T>,
  is_lvalue_reference_v<T>, is_rvalue_reference_v<T>, is_const_v<T>, is_volatile_v<T>, is_empty_v<T>,
  is_trivially_copyable_v<T>>();
template <class T> constexpr unsigned abilities = packed<
  is_default_constructible_v<T>, is_copy_constructible_v<T>, is_move_constructible_v<T>, is_copy_assignable_v<T>,
  is_move_assignable_v<T>, is_assignable_v<T, T>, is_assignable_v<T, int>, is_convertible_v<T, T>,
  is_convertible_v<T, int>, is_convertible_v<int, T>, is_convertible_v<T, Pod>, is_convertible_v<T, const Pod &>,
  is_convertible_v<T, const Pod *>, is_base_of_v<Pod, T>, is_same_v<decay_t<T>, T>>();

D void compare(int *out, int *&next, int line, unsigned difference) {
  out[0]++;
  if (difference && next < out + 63) *next++ = line, *next++ = difference;
}
#define IS(answer, ...) compare(out, next, __LINE__, answer ^ (__VA_ARGS__));
#define TYPE(its_kind, its_abilities, ...) IS(its_kind, kind<__VA_ARGS__>) IS(its_abilities, abilities<__VA_ARGS__>)

__global__ void k(int *out) {
  int *next = out + 1;
  TYPE(0x81, 0x4080, void)
  TYPE(0x100081, 0x80, const void)
  TYPE(0x8006d4, 0x439f, bool)
  TYPE(0x8006b4, 0x439f, char)
  TYPE(0x9006d4, 0x387, const unsigned)
  TYPE(0xa006b4, 0x39f, volatile long)
  TYPE(0x8006b8, 0x439f, float)
  TYPE(0x800682, 0x509f, nullptr_t)
  TYPE(0x802700, 0x419f, Plain)
  TYPE(0x802700, 0x409f, Scoped)
  TYPE(0x800f00, 0x409f, int *)
  TYPE(0x800f00, 0x509f, const Pod *)
  TYPE(0x800f00, 0x509f, Public *)
  TYPE(0x800f00, 0x409f, Private *)
  TYPE(0x800f00, 0x409f, Twice *)
  TYPE(0x60100, 0x1fe, int &)
  TYPE(0x60100, 0x386, const int &)
  TYPE(0xa0100, 0x39c, int &&)
  TYPE(0x60100, 0xbe, Private &)
  TYPE(0x60100, 0xcbe, Public &)
  TYPE(0x801500, 0x1, int[3])
  TYPE(0x901500, 0x1, const int[2][3])
  TYPE(0x801500, 0, int[])
  TYPE(0x801500, 0x1001, Pod[2])
  TYPE(0x801500, 0, OfInt[2])
  TYPE(0x10100, 0, Function)
  TYPE(0x800f00, 0x409f, Function *)
  TYPE(0x904500, 0x2c87, const Pod)
  TYPE(0xa04500, 0x2001, volatile Pod)
  TYPE(0x804500, 0x40bf, float2)
  TYPE(0x804500, 0x40bf, float3)
  TYPE(0x804500, 0x42ff, dim3)
  TYPE(0x804500, 0x43ff, half)
  TYPE(0x4500, 0x40bf, half2)
  TYPE(0x804500, 0x43ff, nv_bfloat16)
  TYPE(0x4500, 0x40bf, nv_bfloat162)
  TYPE(0x804500, 0x40bf, array<int, 2>)
  TYPE(0x804500, 0x40bf, array<int, 0>)
  TYPE(0x804500, 0x4086, array<const int, 1>)
  TYPE(0x804500, 0x40b5, array<Moves, 2>)
  TYPE(0x804500, 0x40bf, array<OfInt, 0>)
  TYPE(0xc04500, 0x40bf, Empty)
  TYPE(0x804500, 0x6cbf, Pod)
  TYPE(0x804500, 0x6cbf, Public)
  TYPE(0x804500, 0x60bf, Private)
  TYPE(0x804500, 0x60bf, Protected)
  TYPE(0x804500, 0x60bf, Unsaid)
  TYPE(0x804500, 0x60bf, Below)
  TYPE(0x804500, 0x6cbf, Other)
  TYPE(0x804500, 0x60bf, Twice)
  TYPE(0x804500, 0x4086, Constant)
  TYPE(0x804500, 0x4087, Preset)
  TYPE(0x804500, 0x4086, ConstantPod)
  TYPE(0x804500, 0x4087, ConstantEmpty)
  TYPE(0x804500, 0x4086, Refers)
  TYPE(0x804500, 0x4084, RefersToRvalue)
  TYPE(0x804500, 0x4086, HoldsConstant)
  TYPE(0x404500, 0x40bf, Ends)
  TYPE(0x404500, 0x40bf, EndsOnHost)
  TYPE(0xc04500, 0x40bf, EndsByDefault)
  TYPE(0xc04500, 0x4038, NeverEnds)
  TYPE(0x404500, 0x4038, EndsPrivately)
  TYPE(0x404500, 0x40bf, Copies)
  TYPE(0x404500, 0x40bf, CopiesOnHost)
  TYPE(0x404500, 0x4038, CopiesVariables)
  TYPE(0x404500, 0x403e, CopiesExplicitly)
  TYPE(0xc04500, 0x40b5, Moves)
  TYPE(0x404500, 0x4084, MovesOnly)
  TYPE(0xc04500, 0x4002, NeverMoves)
  TYPE(0xc04500, 0x4001, Pinned)
  TYPE(0x804500, 0x40b5, HoldsMoves)
  TYPE(0x804500, 0x4086, HoldsNeverMoves)
  TYPE(0xc04500, 0x4001, FromPinned)
  TYPE(0x404500, 0x4000, Sealed)
  TYPE(0x404500, 0x4001, FromSealed)
  TYPE(0xc04500, 0x4038, Guarded)
  TYPE(0xc04500, 0x40bf, FromGuarded)
  TYPE(0x804500, 0x4038, HoldsGuarded)
  TYPE(0xc04500, 0x40be, MadePrivately)
  TYPE(0xc04500, 0x42fe, OfInt)
  TYPE(0xc04500, 0x40be, OfIntOnHost)
  TYPE(0x804500, 0x40be, HoldsOfInt)
  TYPE(0xc04500, 0x42fe, Inherits)
  TYPE(0xc04500, 0x40bf, Explicit)
  TYPE(0xc04500, 0x41bf, ToInt)
  TYPE(0x404500, 0x40bf, Swaps)
  TYPE(0x404500, 0x40bf, AssignsConstant)
  TYPE(0xc04500, 0x42fe, Forwards)
  TYPE(0x808500, 0x40bf, Either)
  TYPE(0x8500, 0x4038, EitherCopies)
  TYPE(0x8500, 0x4038, EitherEnds)
  TYPE(0x4500, 0x4038, Anonymous)
  TYPE(0x4500, 0x40bf, HoldsHalves)
  TYPE(0x504500, 0xbf, const AssignsConstant)
  IS(0x40bf, abilities<pair<int, float>>)
  IS(0x4087, abilities<pair<const int, int>>)
  IS(0x40be, abilities<pair<int &, int &>>)
  IS(0x40be, abilities<pair<OfInt, int>>)
  IS(0x40b5, abilities<pair<Moves, int>>)
  IS(0x1, sizeof(array<double, 0>))
  IS(0x1, alignof(array<double, 0>))
  IS(0x6, sizeof(array<short, 3>))
  IS(0x2, alignment_of_v<short &>)
  IS(0x10, alignment_of_v<float4[2]>)
  IS(0x2, rank_v<int[][2]>)
  IS(0x2, extent_v<int[4][2], 1>)
  IS(0x1, is_same_v<make_unsigned_t<Scoped>, unsigned short>)
  IS(0x1, is_same_v<make_signed_t<const char>, const signed char>)
  IS(0x1, is_same_v<underlying_type_t<Plain>, unsigned>)
  IS(0x1, is_same_v<common_type_t<char, short, float>, float>)
  IS(0x1, is_same_v<common_type_t<Public *, const Pod *>, const Pod *>)
  IS(0x1, is_same_v<decay_t<Function>, Function *>)
  IS(0x1, is_same_v<add_pointer_t<int &>, int *>)
  IS(0, is_convertible_v<int **, const int **>)
  IS(0, is_convertible_v<Pod *, Public *>)
  IS(0, is_convertible_v<nullptr_t, bool>)
  IS(0, is_convertible_v<const char (&)[2], char *>)
  IS(0, is_convertible_v<Function *, void *>)
  IS(0, is_assignable_v<Pod &, Private>)
  IS(0x1, is_assignable_v<Pod &, Public>)
  IS(0, is_assignable_v<Plain &, int>)
}
