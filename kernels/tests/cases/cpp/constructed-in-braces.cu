// expect: 1 1 1 1 1 1 1 1 1 1 1 7 0 98 0 5
// Each object keeps its own address, so a copy would show.
struct Self {
  int value;
  const Self *self;
  __device__ Self(int value = 0) : value(value), self(this) {}
  __device__ bool is_home() const { return self == this; }
};
struct Holder { int before; Self inner; char text[4]; union { Self either; long other; }; int after[2]; };
struct Pair { Self first, second; };
struct Member { Self row[2]; Pair pair; __device__ Member() : row{ Self(1), 2 }, pair{ 3, Self(4) } {} };
__device__ bool is_home(const Pair &pair) { return pair.second.is_home(); }
__global__ void k(int *out) {
  int next = 5;
  Self row[3] = { Self(1), 2 }, chosen = out[63] ? Self(1) : Self(2), last = (next++, Self(3));
  Holder holder = { next++, next++, "ab", { 3 } };
  Pair pairs[2] = { { 1, 2 }, Pair{ 3, 4 } };
  Member member;
  out[0] = row[0].is_home() && row[1].is_home();
  out[1] = row[2].is_home();
  out[2] = chosen.is_home() && chosen.value == 2;
  out[3] = last.is_home();
  out[4] = holder.inner.is_home() && holder.either.is_home();
  out[5] = pairs[0].second.is_home() && pairs[1].first.is_home();
  out[6] = member.row[1].is_home() && member.pair.first.is_home();
  out[7] = is_home({ 1, 2 }) && is_home(Pair{ 1, 2 });
  out[8] = Pair{ 1, 2 }.second.is_home();
  const Self &kept = Pair{ 1, 5 }.second;
  out[9] = kept.is_home();
  Self copy[1] = { row[0] };
  out[10] = copy[0].self == row;
  out[11] = holder.inner.value;
  out[12] = holder.after[1];
  out[13] = holder.text[1];
  out[14] = holder.text[3];
  out[15] = kept.value;
}
