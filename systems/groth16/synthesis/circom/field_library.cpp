// circom's operators, which give the same values as its WebAssembly. A result may have a different
// representation (see Element): small values stay short, since most of a circuit's values are small.

#include "systems/groth16/synthesis/circom/field_library.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "base/buffer.hpp"
#include "math/field/integer_operations.hpp"
#include "proofs/curve_id.hpp"
#include "protocol/digest.hpp"
#include "systems/groth16/synthesis/circom/element.hpp"
#include "systems/groth16/synthesis/circom/short_operators.hpp"
#include "systems/groth16/synthesis/wasm/instance.hpp"

namespace proofmill::circom {
namespace {

constexpr std::size_t library_functions = 81;
constexpr std::uint32_t copy_function = 33;

struct KnownLibrary {
  std::string_view sha256;
  CurveId curve;
  std::uint32_t imports;  ///< Imports are numbered before the library's functions, so their count changes the
                          ///< library's code.
};

constexpr std::array<KnownLibrary, 4> known_libraries{{
    {"9262c5d92077f59e7db7468e9b932c1aae076954c0cf52d85b10cf01d0bceaa7", CurveId::bn254, 2},
    {"8436da3b7f5592873bb358cf1459a243e58637af17a898900e9855e93dbe0ff4", CurveId::bls12_381, 2},
    {"6f86317cec6964d429f0f1861bccab4d21ef1572c1b9012db64c3c06a30c66f8", CurveId::bn254, 4},
    {"cfbf1a3337b0d0e5dcce64cdbd7756c13f1b5b05233bb3d71026cc1633c47344", CurveId::bls12_381, 4},
}};

Division divide(const U256& dividend, const U256& divisor) {
  if (divisor.is_zero()) wasm::raise_trap(wasm::Trap::division);
  return long_division(dividend, divisor);
}

/// Each operator takes its result and then its operands. If it has a fast case for short operands, the
/// general case is out of line, so that the fast case saves no registers.
template <class Fr>
struct Library {
  using E = Element<Fr>;
  using Mod = typename Fr::Mod;

  static void copy(E r, E a, E /*unused*/) { r.set(a); }

  static std::uint32_t copy_many(std::uint32_t to, std::uint32_t from, std::uint32_t count,
                                 std::byte* memory) {
    if (count > wasm::max_memory_bytes / element_bytes) wasm::raise_trap(wasm::Trap::out_of_bounds);
    for (std::size_t i = 0; i < count; ++i)
      E(memory + i * element_bytes, to).set(E(memory + i * element_bytes, from));
    return 0;
  }

  static void to_long_plain(E a, E /*unused*/, E /*unused*/) { a.set_long(a.plain()); }
  static std::uint32_t is_true(E a, E /*unused*/) { return a.is_zero() ? 0 : 1; }

  /// The values above (p − 1)/2 count as negative.
  static bool is_negative(const U256& value) { return Mod::half < value; }
  static U256 negated(const U256& value) { return (-Fr{value}).raw; }

  [[gnu::noinline]] static std::uint32_t long_to_int(E a) {
    const U256 value = a.plain();
    return static_cast<std::uint32_t>(is_negative(value) ? 0 - negated(value).limb[0] : value.limb[0]);
  }

  static std::uint32_t to_int(E a, E /*unused*/) {
    return a.is_short() ? static_cast<std::uint32_t>(a.small()) : long_to_int(a);
  }

  template <class Operation>
  [[gnu::noinline]] static void long_sum(E r, E a, E b) {
    if (b.is_short() && b.small() == 0) {
      r.set(a);
    } else if (a.is_long_montgomery() || b.is_long_montgomery()) {
      r.set(Operation{}(a.montgomery(), b.montgomery()));
    } else {
      r.set(Operation{}(Fr{a.plain()}, Fr{b.plain()}).raw);
    }
  }

  template <class Operation>
  static void sum(E r, E a, E b) {
    a.is_short() && b.is_short() ? r.set(Operation{}(a.small(), b.small())) : long_sum<Operation>(r, a, b);
  }

  static void negate(E r, E a, E /*unused*/) {
    if (a.is_short()) {
      r.set(-a.small());
    } else {
      a.is_long_montgomery() ? r.set(-a.montgomery()) : r.set(negated(a.limbs()));
    }
  }

  /// `a` is long. A Montgomery product with one plain factor is plain.
  [[gnu::noinline]] static void long_product(E r, E a, E b) {
    if (b.is_short() && (b.small() == 0 || b.small() == 1)) {
      r.set(b.small() == 0 ? b : a);
    } else if (a.is_long_montgomery()) {
      b.is_short() || b.is_long_montgomery() ? r.set(Fr{a.limbs()} * b.montgomery())
                                             : r.set((Fr{a.limbs()} * Fr{b.limbs()}).raw);
    } else if (!b.is_long_montgomery() && fits_limb(a.limbs()) && fits_limb(b.plain())) {
      U256 product = a.limbs();
      product.multiply_add(b.plain().limb[0], 0);
      r.set(product);
    } else {
      const Fr plain{a.limbs()};  // Before `b`, which may be the same element, changes its form.
      r.set((plain * b.montgomery()).raw);
    }
  }

  static void multiply(E r, E a, E b) {
    if (!a.is_short()) {
      long_product(r, a, b);
    } else {
      b.is_short() ? r.set(a.small() * b.small()) : long_product(r, b, a);
    }
  }

  /// Zero has the inverse zero.
  static void field_divide(E r, E a, E b) {
    b.is_short() && b.small() == 1 ? r.set(a) : r.set(a.montgomery() * b.montgomery().inverse());
  }

  template <U256 Division::* Part>
  [[gnu::noinline]] static void long_division(E r, E a, E b) {
    r.set(divide(a.plain(), b.plain()).*Part);
  }

  template <class Operation, U256 Division::* Part>
  static void division(E r, E a, E b) {
    a.is_natural() && b.is_natural() && b.small() != 0 ? r.set_short(Operation{}(a.small(), b.small()))
                                                       : long_division<Part>(r, a, b);
  }

  static void exponentiate(E r, E a, E b) {
    if (a.is_short() && a.small() == 2 && b.is_natural() && b.small() < Mod::bits) {
      r.set(shifted_left(U256{1}, static_cast<unsigned>(b.small())));
    } else {
      r.set(power(a.montgomery(), b.plain()));
    }
  }

  [[gnu::noinline]] static bool long_equal(E a, E b) {
    if (a.is_long_montgomery() && b.is_long_montgomery()) return a.limbs() == b.limbs();
    return a.plain() == b.plain();
  }

  [[gnu::noinline]] static bool long_less(E a, E b) {
    const U256 x = a.plain();
    const U256 y = b.plain();
    return is_negative(x) == is_negative(y) ? x < y : is_negative(x);
  }

  static bool equal(E a, E b) {
    return a.is_short() && b.is_short() ? a.small() == b.small() : long_equal(a, b);
  }
  static bool less(E a, E b) {
    return a.is_short() && b.is_short() ? a.small() < b.small() : long_less(a, b);
  }
  static bool greater(E a, E b) { return less(b, a); }
  static bool both(E a, E b) { return !a.is_zero() && !b.is_zero(); }
  static bool either(E a, E b) { return !a.is_zero() || !b.is_zero(); }
  static bool is_false(E a, E /*unused*/) { return a.is_zero(); }

  template <auto Test, bool Expected = true>
  static void decide(E r, E a, E b) {
    r.set_short(Test(a, b) == Expected ? 1 : 0);
  }

  /// A result of bit operations keeps as many bits as p has, and is then reduced.
  static void set_bits(E r, U256 value) {
    value.limb[3] &= ~std::uint64_t{0} >> (256 - Mod::bits);
    if (!(value < Mod::value)) value.subtract(Mod::value);
    r.set(value);
  }

  template <class Operation>
  [[gnu::noinline]] static void long_bitwise(E r, E a, E b) {
    U256 value = a.plain();
    const U256 other = b.plain();
    PM_UNROLL
    for (std::size_t i = 0; i < 4; ++i) value.limb[i] = Operation{}(value.limb[i], other.limb[i]);
    set_bits(r, value);
  }

  template <class Operation>
  static void bitwise(E r, E a, E b) {
    a.is_natural() && b.is_natural() ? r.set_short(Operation{}(a.small(), b.small()))
                                     : long_bitwise<Operation>(r, a, b);
  }

  static void complement(E r, E a, E /*unused*/) {
    U256 value = a.plain();
    for (std::uint64_t& limb : value.limb) limb = ~limb;
    set_bits(r, value);
  }

  /// A negative distance shifts the other way.
  [[gnu::noinline]] static void long_shift(E r, E a, E b, bool left) {
    U256 distance = b.plain();
    if (!b.is_natural() && is_negative(distance)) {
      distance = negated(distance);
      left = !left;
    }
    const auto bits = static_cast<unsigned>(distance.limb[0]);
    if (!fits_limb(distance) || distance.limb[0] >= Mod::bits) {
      r.set_short(0);
    } else if (const U256 value = a.plain(); left) {
      set_bits(r, shifted_left(value, bits));
    } else {
      r.set(fits_limb(value) && bits < 64 ? U256{value.limb[0] >> bits} : shifted_right(value, bits));
    }
  }

  template <bool Left>
  static void shift(E r, E a, E b) {
    if (a.is_natural() && b.is_natural() && b.small() < 32) {
      r.set(Left ? a.small() << b.small() : a.small() >> b.small());
    } else {
      long_shift(r, a, b, Left);
    }
  }

  template <auto Operator>
  [[gnu::flatten]] static std::uint32_t command(std::uint32_t r, std::uint32_t a, std::uint32_t b,
                                                std::byte* memory) {
    Operator(E(memory, r), E(memory, a), E(memory, b));
    return 0;
  }

  template <auto Question>
  [[gnu::flatten]] static std::uint32_t query(std::uint32_t a, std::uint32_t b, std::uint32_t /*unused*/,
                                              std::byte* memory) {
    return static_cast<std::uint32_t>(Question(E(memory, a), E(memory, b)));
  }

  /// Replaces the functions that are called from outside the library. The others are then never called.
  static void install(std::span<wasm::Function> library) {
    library[copy_function].host = command<copy>;                                 // Fr_copy
    library[34].host = copy_many;                                                // Fr_copyn
    library[35].host = query<is_true>;                                           // Fr_isTrue
    library[39].host = command<to_long_plain>;                                   // Fr_toLongNormal
    library[41].host = command<negate>;                                          // Fr_neg
    library[43].host = query<to_int>;                                            // Fr_toInt
    library[44].host = command<sum<std::plus<>>>;                                // Fr_add
    library[45].host = command<sum<std::minus<>>>;                               // Fr_sub
    library[46].host = query<equal>;                                             // Fr_eqR
    library[48].host = command<decide<equal>>;                                   // Fr_eq
    library[49].host = command<decide<equal, false>>;                            // Fr_neq
    library[50].host = command<decide<greater>>;                                 // Fr_gt
    library[51].host = command<decide<less, false>>;                             // Fr_geq
    library[52].host = command<decide<less>>;                                    // Fr_lt
    library[53].host = command<decide<greater, false>>;                          // Fr_leq
    library[54].host = command<multiply>;                                        // Fr_mul
    library[55].host = command<division<std::divides<>, &Division::quotient>>;   // Fr_idiv
    library[56].host = command<division<std::modulus<>, &Division::remainder>>;  // Fr_mod
    library[58].host = command<field_divide>;                                    // Fr_div
    library[59].host = command<exponentiate>;                                    // Fr_pow
    library[68].host = command<shift<true>>;                                     // Fr_shl
    library[69].host = command<shift<false>>;                                    // Fr_shr
    library[71].host = command<bitwise<std::bit_and<>>>;                         // Fr_band
    library[73].host = command<bitwise<std::bit_or<>>>;                          // Fr_bor
    library[75].host = command<bitwise<std::bit_xor<>>>;                         // Fr_bxor
    library[77].host = command<complement>;                                      // Fr_bnot
    library[78].host = command<decide<both>>;                                    // Fr_land
    library[79].host = command<decide<either>>;                                  // Fr_lor
    library[80].host = command<decide<is_false>>;                                // Fr_lnot
  }
};

/// The numbers are those of Library::install.
void install_fast_paths(std::span<wasm::Function> library) {
  using namespace short_operators;
  library[copy_function].fast_path = copy;
  library[35].fast_path = is_true;
  library[43].fast_path = to_int;
  library[44].fast_path = arithmetic<x86::add_from>;
  library[45].fast_path = arithmetic<x86::sub_from>;
  library[48].fast_path = comparison<x86::sete>;
  library[49].fast_path = comparison<x86::setne>;
  library[50].fast_path = comparison<x86::setg>;
  library[51].fast_path = comparison<x86::setge>;
  library[52].fast_path = comparison<x86::setl>;
  library[53].fast_path = comparison<x86::setle>;
  library[54].fast_path = arithmetic<x86::imul>;
  library[55].fast_path = division<x86::rax>;
  library[56].fast_path = division<x86::rdx>;
  library[68].fast_path = shift<x86::shl_digit>;
  library[69].fast_path = shift<x86::shr_digit>;
  library[71].fast_path = bitwise<x86::and_from>;
  library[73].fast_path = bitwise<x86::or_from>;
  library[75].fast_path = bitwise<x86::xor_from>;
}

}  // namespace

std::uint32_t replace_field_library(wasm::Module& module) {
  if (module.functions.size() < module.imports + library_functions) return wasm::no_function;
  const auto library = std::span(module.functions).subspan(module.imports, library_functions);
  Bytes code;
  for (const wasm::Function& function : library)
    code.insert(code.end(), function.body.begin(), function.body.end());
  const std::string hash = to_hex(sha256(code));
  for (const KnownLibrary& known : known_libraries) {
    if (known.sha256 != hash || known.imports != module.imports) continue;
    with_curve(known.curve, [&]<class Curve>(Curve) { Library<typename Curve::Fr>::install(library); });
    install_fast_paths(library);
    return module.imports + copy_function;
  }
  return wasm::no_function;
}

}  // namespace proofmill::circom
