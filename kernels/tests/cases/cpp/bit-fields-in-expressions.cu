// expect: 3 -1 3 1 1 1 1 1 6 3
#include <type_traits>
enum Suit { clubs, diamonds, hearts, spades };
enum Sign { minus = -1, plus = 1 };
enum Fixed : int { three = 3 };
struct Card { Suit suit : 2; Sign sign : 2; Fixed fixed : 3; unsigned rank : 3; };
__device__ Card table = { spades, minus, three, 1 };
__global__ void k(int *out) {
  Card card = table;
  *out++ = card.suit;
  *out++ = card.sign;
  *out++ = card.fixed;
  card.suit = hearts;
  *out++ = card.suit == hearts;
  *out++ = std::is_same<std::underlying_type_t<Suit>, unsigned>::value;
  *out++ = std::is_same<std::underlying_type_t<Sign>, int>::value;

  int steps = 0;
  *out++ = card.rank++ - 9 < 0;
  *out++ = (steps++, card.rank) - 9 < 0;
  (steps++, card.rank) = 5;
  (steps++, card.rank)++;
  *out++ = card.rank;
  *out++ = steps;
}
