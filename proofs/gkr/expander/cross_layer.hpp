#pragma once

#include "proofs/gkr/expander/cursor.hpp"

namespace proofmill::gkr {

/// Whether the file reads to its last byte in the layout of Expander's cross-layer circuits, which has the
/// same magic as the plain one. The cursor stands after the magic.
[[nodiscard]] bool is_cross_layer_circuit(Cursor cursor);

}  // namespace proofmill::gkr
