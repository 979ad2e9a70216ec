#pragma once

#include <optional>
#include <string>

#include "proofs/gkr/input_check.hpp"

namespace proofmill::gkr {

/// Why `part` does not prove that the circuit takes these inputs to its outputs, with zero in those that must
/// be zero; or nothing if it does. Any bytes are safe to pass as `part`.
[[nodiscard]] std::optional<std::string> find_fault(const Circuit& circuit, const Instances& instances,
                                                    std::span<const std::byte> part);

/// The same, for inputs that it does not read.
template <class Base, class F>
[[nodiscard]] std::optional<std::string> find_fault(const Circuit& circuit, const InputCheck<F>& inputs,
                                                    std::span<const std::byte> part);

/// The index of the first element of `bytes`, in a file's form, that is not below the field's modulus.
[[nodiscard]] std::optional<std::size_t> find_oversized(FieldId field, std::span<const std::byte> bytes);

}  // namespace proofmill::gkr
