#pragma once

#include <cstdint>

namespace proofmill {

/// The additions to the formats of a circuit's stored files and of its proofs, in the order of their release.
/// A node reads its own and every earlier one, and gets no circuit that needs a later one.
enum class CircuitFormat : std::uint8_t {
  first,  ///< What release 0.1.0 reads.
  witness_graph,
  committed_layers,  ///< A layered circuit, whose proofs commit to their inputs.
};

inline constexpr CircuitFormat newest_circuit_format = CircuitFormat::committed_layers;

}  // namespace proofmill
