// In the circuit a bit b is (−1)^b, so XOR is one product. A round takes six layers. Tables are padded to a
// power of two, so θ's four keep within 2,048 wires: two bits of a column travel as their XOR with a
// neighbour, which the parity needs anyway and a second XOR undoes.

#include "proofs/gkr/keccak/permutation.hpp"

#include <bit>
#include <cstring>

#include "math/field/m31.hpp"
#include "proofs/gkr/builder.hpp"

namespace proofmill::gkr::keccak {
namespace {

constexpr unsigned rounds = 24;

/// ι's constants, from the shift register of the specification.
constexpr auto round_constants = [] {
  std::array<std::uint64_t, rounds> constants{};
  unsigned shifter = 1;
  for (std::uint64_t& constant : constants) {
    for (unsigned j = 0; j < 7; ++j) {
      constant |= std::uint64_t{shifter & 1} << ((1U << j) - 1);
      shifter = (shifter << 1) ^ (shifter >> 7) * 0x171;
    }
  }
  return constants;
}();

constexpr unsigned lane(unsigned x, unsigned y) { return x % 5 + 5 * (y % 5); }

/// Where π takes a lane.
constexpr unsigned moved(unsigned from) { return lane(from / 5, 2 * (from % 5) + 3 * (from / 5)); }

/// ρ's offsets: triangular numbers along π's orbit.
constexpr auto rotations = [] {
  std::array<unsigned, 25> offsets{};
  for (unsigned t = 0, at = 1; t < 24; ++t, at = moved(at)) offsets[at] = (t + 1) * (t + 2) / 2 % 64;
  return offsets;
}();

constexpr std::uint32_t wire(unsigned x, unsigned y, unsigned z) { return 64 * lane(x, y) + z % 64; }

/// The wire after the state that belongs to a column.
constexpr std::uint32_t column_wire(unsigned x, unsigned z) { return state_bits + wire(x, 0, z); }

class KeccakBuilder {
 public:
  Circuit build() && {
    builder_.take_inputs(state_bits, true);
    const Coefficient minus_two = fixed(-M31{2});
    for (std::uint32_t bit = 0; bit < state_bits; ++bit) {
      builder_.add({GateKind::constant, bit});
      builder_.add({GateKind::sum, bit, bit, 0, minus_two});
    }
    builder_.end_layer(state_bits);
    for (const std::uint64_t constant : round_constants) {
      theta_rho_pi();
      chi_iota(constant);
    }
    pack();
    return std::move(builder_).finish(output_count, 0);
  }

 private:
  static constexpr M31 half{1U << 30};

  Coefficient fixed(M31 value) { return builder_.fixed(U256{value.value}); }
  void pass(std::uint32_t bit) { builder_.add({GateKind::sum, bit, bit}); }
  void exclusive_or(std::uint32_t output, std::uint32_t a, std::uint32_t b) {
    builder_.add({GateKind::product, output, a, b});
  }

  template <class Column>
  void layer_by_columns(const Column& add_column) {
    for (unsigned x = 0; x < 5; ++x) {
      for (unsigned z = 0; z < 64; ++z) add_column(x, z);
    }
    builder_.end_layer(state_bits + 320);
  }

  /// Each odd bit of a column is XORed with the bit before it, and the even ones pass.
  void toggle_pairs(unsigned x, unsigned z) {
    for (const unsigned y : {0U, 2U, 4U}) pass(wire(x, y, z));
    for (const unsigned y : {1U, 3U}) exclusive_or(wire(x, y, z), wire(x, y - 1, z), wire(x, y, z));
  }

  // θ adds the parities of two columns to each bit. Their last bits go in at the second layer, and their
  // other eight at the fourth.
  void theta_rho_pi() {
    layer_by_columns([&](unsigned x, unsigned z) {
      toggle_pairs(x, z);
      exclusive_or(column_wire(x, z), wire(x + 4, 4, z), wire(x + 1, 4, z + 63));
    });
    layer_by_columns([&](unsigned x, unsigned z) {
      for (const unsigned y : {0U, 2U, 4U}) exclusive_or(wire(x, y, z), wire(x, y, z), column_wire(x, z));
      for (const unsigned y : {1U, 3U}) pass(wire(x, y, z));
      exclusive_or(column_wire(x, z), wire(x, 1, z), wire(x, 3, z));
    });
    layer_by_columns([&](unsigned x, unsigned z) {
      toggle_pairs(x, z);
      exclusive_or(column_wire(x, z), column_wire(x + 4, z), column_wire(x + 1, z + 63));
    });
    layer_by_columns([&](unsigned x, unsigned z) {
      for (unsigned y = 0; y < 5; ++y) {
        const unsigned from = lane(x, y);
        exclusive_or(64 * moved(from) + (z + rotations[from]) % 64, wire(x, y, z), column_wire(x, z));
      }
    });
  }

  // For signs b and c, 1 − b + c + bc is twice the sign of ¬b ∧ c.
  void chi_iota(std::uint64_t constant) {
    const Coefficient minus_one = fixed(-M31::one());
    for (std::uint32_t bit = 0; bit < state_bits; ++bit) {
      const std::uint32_t b = wire(bit / 64 + 1, bit / 320, bit);
      const std::uint32_t c = wire(bit / 64 + 2, bit / 320, bit);
      pass(bit);
      builder_.add({GateKind::constant, state_bits + bit});
      builder_.add({GateKind::sum, state_bits + bit, b, 0, minus_one});
      builder_.add({GateKind::sum, state_bits + bit, c});
      builder_.add({GateKind::product, state_bits + bit, b, c});
    }
    builder_.end_layer(2 * state_bits);
    for (std::uint32_t bit = 0; bit < state_bits; ++bit) {
      const bool flips = bit < 64 && ((constant >> bit) & 1) != 0;
      builder_.add({GateKind::product, bit, bit, state_bits + bit, fixed(flips ? -half : half)});
    }
    builder_.end_layer(state_bits);
  }

  // A sign s is the bit (1 − s) / 2.
  void pack() {
    for (std::uint32_t word = 0; word < output_count; ++word) {
      M31 total{};
      for (std::uint32_t k = 0, bit = word * output_bits; k < output_bits && bit < state_bits; ++k, ++bit) {
        const M31 weight = M31{1U << k} * half;
        builder_.add({GateKind::sum, word, bit, 0, fixed(-weight)});
        total = total + weight;
      }
      builder_.add({GateKind::constant, word, 0, 0, fixed(total)});
    }
    builder_.end_layer(output_count);
  }

  CircuitBuilder builder_{FieldId::m31};
};

}  // namespace

void permute(State& state) {
  for (const std::uint64_t constant : round_constants) {
    std::array<std::uint64_t, 5> parity{};
    for (unsigned i = 0; i < 25; ++i) parity[i % 5] ^= state[i];
    State turned{};
    for (unsigned i = 0; i < 25; ++i) {
      const std::uint64_t mixed = state[i] ^ parity[(i + 4) % 5] ^ std::rotl(parity[(i + 1) % 5], 1);
      turned[moved(i)] = std::rotl(mixed, static_cast<int>(rotations[i]));
    }
    for (unsigned i = 0; i < 25; ++i) {
      state[i] = turned[i] ^ (~turned[lane(i + 1, i / 5)] & turned[lane(i + 2, i / 5)]);
    }
    state[0] ^= constant;
  }
}

Circuit make_circuit() { return KeccakBuilder().build(); }

const std::shared_ptr<const Circuit>& circuit() {
  static const auto made = std::make_shared<const Circuit>(make_circuit());
  return made;
}

State state_of_outputs(const std::byte* outputs) {
  State state{};
  for (std::uint32_t index = 0; index < output_count; ++index) {
    std::uint32_t word = 0;
    std::memcpy(&word, outputs + 4 * index, 4);
    const std::uint32_t bit = index * output_bits;
    state[bit / 64] |= std::uint64_t{word} << bit % 64;
    if (bit % 64 + output_bits > 64 && bit / 64 + 1 < state.size())
      state[bit / 64 + 1] |= word >> (64 - bit % 64);
  }
  return state;
}

}  // namespace proofmill::gkr::keccak
