#pragma once

// A layered circuit. Level 0 holds the inputs, and layer i makes level i + 1 from level i: each of its wires
// is a sum of gates. A circuit is run on many instances at once, which share its gates and random
// coefficients.

#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "proofs/gkr/field_id.hpp"
#include "proofs/gkr/hashing.hpp"

namespace proofmill::gkr {

/// Every level is padded to a power of two, from 2^min_log_width to 2^max_log_width wires. The upper limit
/// also applies to a level's width times the instances in one part, so that indices fit 32 bits.
inline constexpr unsigned min_log_width = 2;
inline constexpr unsigned max_log_width = 30;

/// A part over GF(2) is padded to at least this many instances, so that one wire's bits fill an element of
/// GF(2^128).
inline constexpr unsigned min_log_binary_instances = 7;

/// Gates of one kind in compressed sparse rows, with a row for each wire. A column that this kind of gate
/// does not use is empty. If there are no gates, all four arrays are empty.
struct GateList {
  Buffer<std::uint32_t> starts;  ///< Row r has the gates from starts[r] up to starts[r + 1].
  Buffer<std::uint32_t> first;
  Buffer<std::uint32_t> second;
  Buffer<std::uint32_t> coefficients;  ///< Indices of the circuit's coefficients. Empty if all are one.

  [[nodiscard]] bool empty() const { return starts.empty(); }
  [[nodiscard]] std::uint32_t size() const { return empty() ? 0 : starts[starts.size() - 1]; }
  [[nodiscard]] std::size_t bytes() const {
    return 4 * (starts.size() + first.size() + second.size() + coefficients.size());
  }
};

/// One layer's gates, with a row for each output. The comments give the term that a gate adds to its output.
struct Layer {
  unsigned log_inputs = min_log_width;
  unsigned log_outputs = min_log_width;
  GateList products;   ///< c · in[first] · in[second]
  GateList sums;       ///< c · in[first]
  GateList powers;     ///< c · in[first]⁵
  GateList constants;  ///< c
  GateList publics;    ///< The instance's public input number `first`.

  [[nodiscard]] bool is_linear() const { return products.empty() && powers.empty(); }

  [[nodiscard]] std::uint64_t gate_count() const {
    return std::uint64_t{products.size()} + sums.size() + powers.size() + constants.size() + publics.size();
  }
};

struct Circuit {
  FieldId field = FieldId::m31;
  std::vector<Layer> layers;

  std::uint32_t inputs = 0;  ///< The most private values that an instance may have.
  std::uint32_t public_inputs = 0;

  std::uint32_t outputs = 0;       ///< The last level's other wires are padding.
  std::uint32_t zero_outputs = 0;  ///< How many of the first outputs must be zero.

  /// The fixed coefficients in their in-memory form (Montgomery form for BN254). The first is 1. The indices
  /// of the random coefficients follow those of the fixed ones.
  Buffer<std::byte> coefficients;
  std::uint32_t random_coefficients = 0;

  /// The first layer with a random coefficient, or the count of layers if there is none. This layer's inputs
  /// and all later levels are stored as elements of the challenge field.
  std::uint32_t first_random_layer = 0;

  Hash digest{};  ///< The hash of all the fields above.

  /// A bound on the outputs' degree in the random coefficients. It stops growing at 2^32 − 1.
  std::uint32_t random_degree = 0;

  [[nodiscard]] std::uint32_t fixed_coefficients() const {
    return static_cast<std::uint32_t>(coefficients.size() / element_bytes(field));
  }

  /// The size of an output in a proof.
  [[nodiscard]] std::size_t output_bytes() const {
    return random_coefficients > 0 ? challenge_bytes(field) : element_bytes(field);
  }

  [[nodiscard]] std::uint64_t gate_count() const;

  /// The circuit's size in memory.
  [[nodiscard]] std::uint64_t bytes() const;
};

/// Sets `first_random_layer`, `random_degree` and `digest` from the rest.
void finalize(Circuit& circuit);

/// Inputs of a circuit, as a witness file has them: for each instance its private values, then its public
/// ones, little-endian and below the modulus.
struct Instances {
  std::span<const std::byte> bytes;
  std::uint64_t count = 0;
  std::uint32_t private_values = 0;

  /// They are from a public file, so their private values are unknown, not zeros.
  bool is_public_only = false;

  [[nodiscard]] Instances slice(std::uint64_t first, std::uint64_t taken) const {
    const std::size_t each = bytes.size() / count;
    return {bytes.subspan(first * each, taken * each), taken, private_values, is_public_only};
  }
};

[[nodiscard]] std::size_t instance_bytes(const Circuit& circuit, std::uint32_t private_values);

/// Each instance's public values, one instance after another.
[[nodiscard]] Bytes public_values(const Circuit& circuit, const Instances& instances);

}  // namespace proofmill::gkr
