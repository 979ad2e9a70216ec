#pragma once

#include <functional>

#include "proofs/gnark/key_file.hpp"
#include "worker/device_choice.hpp"

namespace proofmill::gnark {

/// Gives two raw points: the commitment to the values, and its term of the proof of knowledge. Throws unless
/// there is a value for each committed wire. One thread at a time may call it.
using Committer = std::function<Bytes(std::span<const U256> values)>;

/// One for each of the key's commitments. A card takes the large ones, which leaves the host's cores to the
/// solvers.
[[nodiscard]] std::vector<Committer> load_committers(const KeyFile& file, DeviceChoice device);

}  // namespace proofmill::gnark
