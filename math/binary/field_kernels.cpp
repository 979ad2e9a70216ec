#include "math/binary/field_kernels.hpp"

#include "math/binary/field_kernel_bodies.hpp"

namespace proofmill::binary {
namespace {

/// Each factor is split five ways, by its bits' places modulo 5. A place of an integer product of two such
/// pieces sums at most 13 ones, so no carry reaches the next place that is kept.
__attribute__((noinline)) Gf128 carryless_product(std::uint64_t a, std::uint64_t b) {
  __extension__ using Wide = unsigned __int128;
  constexpr std::uint64_t every_fifth = 0x1084210842108421;
  constexpr Wide wide_every_fifth = (Wide{every_fifth} << 65U) | every_fifth;
  Wide product = 0;
  PM_UNROLL
  for (unsigned place = 0; place < 5; ++place) {
    Wide sum = 0;
    PM_UNROLL
    for (unsigned i = 0; i < 5; ++i)
      sum ^= Wide{a & (every_fifth << i)} * (b & (every_fifth << ((place + 5 - i) % 5)));
    product |= sum & (wide_every_fifth << place);
  }
  return {static_cast<std::uint64_t>(product), static_cast<std::uint64_t>(product >> 64U)};
}

struct PortableUnit {
  using Word = Gf128;
  using Single = PortableUnit;
  static constexpr std::size_t lanes = 1;

  static Word load(const Gf128* from) { return *from; }
  static Word load_even(const Gf128* from) { return from[0]; }
  static Word load_odd(const Gf128* from) { return from[1]; }
  static void store(Gf128* to, Word word) { *to = word; }
  static Word broadcast(Gf128 value) { return value; }
  static Gf128 sum_of_lanes(Word word) { return word; }
  static Word add(Word a, Word b) { return a + b; }
  static Word low_to_high(Word word) { return {0, word.low}; }

  template <int HalfOfA, int HalfOfB>
  static Word product(Word a, Word b) {
    return carryless_product(HalfOfA == 0 ? a.low : a.high, HalfOfB == 0 ? b.low : b.high);
  }
};

}  // namespace

constinit const FieldKernels portable_field_kernels = FieldKernelBodies<PortableUnit>::table();

const FieldKernels& field_kernels([[maybe_unused]] Instructions instructions) {
#ifdef __x86_64__
  if (instructions == Instructions::avx512) return avx512_field_kernels;
  if (instructions == Instructions::pclmul) return pclmul_field_kernels;
#endif
  return portable_field_kernels;
}

const FieldKernels& field_kernels() {
  static const FieldKernels& chosen = field_kernels(instructions_in_use());
  return chosen;
}

Gf128 host_product(Gf128 a, Gf128 b) { return field_kernels().multiply(a, b); }

}  // namespace proofmill::binary
