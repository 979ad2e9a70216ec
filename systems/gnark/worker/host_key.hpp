#pragma once

#include <memory>

#include "proofs/gnark/key_file.hpp"
#include "proofs/host_key.hpp"

namespace proofmill::gnark {

/// Where a prover gets the terms of a proof of knowledge.
enum class Knowledge : std::uint8_t { computed, after_request };

/// Reads the key, in the form that an engine loads. Its provers are those of proofs/gnark/prover.hpp.
[[nodiscard]] std::shared_ptr<const HostKey> read_host_key(const KeyFile& file, Knowledge knowledge);

}  // namespace proofmill::gnark
