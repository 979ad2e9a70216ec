#pragma once

// M31 and its quartic extension in vector registers. `Unit` describes an instruction set: `Words` and `Longs`
// are a register's types as 32-bit and 64-bit integers, and `multiply_even` gives the 64-bit products of the
// words at even positions.

#include <cstring>
#include <utility>

#include "math/field/m31_quartic.hpp"

namespace proofmill::gkr::cpu {

template <class Unit>
struct M31Vector {
  using Words = typename Unit::Words;
  using Longs = typename Unit::Longs;
  static constexpr std::uint32_t width = sizeof(Words) / 4;
  static constexpr std::uint32_t p = M31::modulus;

  Words words;

  /// Lane l takes word `Source::at(l)` of a followed by b.
  template <class Source>
  static PM_INLINE Words shuffle(Words a, Words b) {
    return shuffle<Source>(a, b, std::make_integer_sequence<std::uint32_t, width>());
  }

  PM_INLINE friend M31Vector operator+(M31Vector a, M31Vector b) { return reduce_once(a.words + b.words); }
  PM_INLINE friend M31Vector operator-(M31Vector a, M31Vector b) {
    const Words difference = a.words - b.words;
    return least(difference, difference + p);
  }
  PM_INLINE friend M31Vector operator*(M31Vector a, M31Vector b) { return reduce(even(a, b), odd(a, b)); }

  static PM_INLINE M31Vector dot(M31Vector a, M31Vector b, M31Vector c, M31Vector d, M31Vector e, M31Vector f,
                                 M31Vector g, M31Vector h) {
    const Longs evens = even(a, b) + even(c, d) + even(e, f) + even(g, h);
    const Longs odds = odd(a, b) + odd(c, d) + odd(e, f) + odd(g, h);
    return reduce((evens & p) + (evens >> 31), (odds & p) + (odds >> 31));
  }

 private:
  struct Alternate {
    static constexpr std::uint32_t at(std::uint32_t lane) { return lane + lane % 2 * width; }
  };

  template <class Source, std::uint32_t... Lane>
  static PM_INLINE Words shuffle(Words a, Words b, std::integer_sequence<std::uint32_t, Lane...> /*lanes*/) {
    return __builtin_shufflevector(a, b, Source::at(Lane)...);
  }

  static PM_INLINE Words as_words(Longs x) { return reinterpret_cast<Words>(x); }
  static PM_INLINE Words odd_words(M31Vector a) { return as_words(reinterpret_cast<Longs>(a.words) >> 32); }
  static PM_INLINE Longs even(M31Vector a, M31Vector b) { return Unit::multiply_even(a.words, b.words); }
  static PM_INLINE Longs odd(M31Vector a, M31Vector b) {
    return Unit::multiply_even(odd_words(a), odd_words(b));
  }
  static PM_INLINE M31Vector least(Words a, Words b) { return {a < b ? a : b}; }
  static PM_INLINE M31Vector reduce_once(Words x) { return least(x, x - p); }

  /// Reduces the 64-bit values of the even and the odd lanes, each at most (p − 1)², and interleaves them.
  static PM_INLINE M31Vector reduce(Longs evens, Longs odds) {
    const Words low = shuffle<Alternate>(as_words(evens), as_words(odds << 32)) & p;
    return reduce_once(low + shuffle<Alternate>(as_words(evens >> 31), as_words(odds << 1)));
  }
};

/// The vector counterpart of OneLane. In memory, an extension element's four coordinates are adjacent, so a
/// pack of elements fills four registers. Separating the even words from the odd ones twice sorts them.
template <class Unit>
struct VectorLanes {
  using Vector = M31Vector<Unit>;
  using Words = typename Unit::Words;
  static constexpr std::uint32_t width = Vector::width;

  template <class T>
  using Of = std::conditional_t<std::is_same_v<T, M31>, Vector, Quartic<Vector>>;

  static PM_INLINE Vector splat(M31 value) { return {Words{} + value.value}; }
  static PM_INLINE Quartic<Vector> splat(const M31Quartic& value) {
    return {splat(value.c0), splat(value.c1), splat(value.c2), splat(value.c3)};
  }

  static PM_INLINE Vector load(const M31* from) { return {read(from, 0)}; }
  static PM_INLINE Quartic<Vector> load(const M31Quartic* from) {
    const Two first = shuffle_two<Separate>({read(from, 0), read(from, 1)});
    const Two second = shuffle_two<Separate>({read(from, 2), read(from, 3)});
    const Two even = shuffle_two<Separate>({first.low, second.low});
    const Two odd = shuffle_two<Separate>({first.high, second.high});
    return {{even.low}, {odd.low}, {even.high}, {odd.high}};
  }

  static PM_INLINE void store(M31* to, Vector value) { write(to, 0, value.words); }
  static PM_INLINE void store(M31Quartic* to, const Quartic<Vector>& value) {
    const Two even = shuffle_two<Interleave>({value.c0.words, value.c2.words});
    const Two odd = shuffle_two<Interleave>({value.c1.words, value.c3.words});
    const Two first = shuffle_two<Interleave>({even.low, odd.low});
    const Two second = shuffle_two<Interleave>({even.high, odd.high});
    write(to, 0, first.low);
    write(to, 1, first.high);
    write(to, 2, second.low);
    write(to, 3, second.high);
  }

 private:
  struct Two {
    Words low, high;
  };

  template <std::uint32_t Half>
  struct Separate {
    static constexpr std::uint32_t at(std::uint32_t lane) { return 2 * lane + Half; }
  };

  template <std::uint32_t Half>
  struct Interleave {
    static constexpr std::uint32_t at(std::uint32_t lane) {
      return (Half * width + lane) / 2 + lane % 2 * width;
    }
  };

  template <template <std::uint32_t> class Order>
  static PM_INLINE Two shuffle_two(const Two& two) {
    return {Vector::template shuffle<Order<0>>(two.low, two.high),
            Vector::template shuffle<Order<1>>(two.low, two.high)};
  }

  static PM_INLINE Words read(const void* from, std::size_t index) {
    Words words;
    std::memcpy(&words, static_cast<const char*>(from) + index * sizeof(Words), sizeof(Words));
    return words;
  }

  static PM_INLINE void write(void* to, std::size_t index, Words words) {
    std::memcpy(static_cast<char*>(to) + index * sizeof(Words), &words, sizeof(Words));
  }
};

}  // namespace proofmill::gkr::cpu
