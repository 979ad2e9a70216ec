#pragma once

#include <optional>
#include <string>

#include "proofs/groth16/key.hpp"

namespace proofmill::groth16 {

/// Looks for damage that leaves every point on its curve, such as a stretch of zero bytes or two sections
/// exchanged, by comparing the key's parts with each other. It costs two short MSMs, so it runs only to
/// explain a proof that failed.
[[nodiscard]] std::optional<std::string> audit_key(const AnyKey& key);

}  // namespace proofmill::groth16
