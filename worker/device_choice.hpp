#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/tuning.hpp"
#include "proofs/engine.hpp"
#include "proofs/groth16/circuit.hpp"

namespace proofmill {

/// What `--device` says.
struct DeviceChoice {
  enum class Kind : std::uint8_t { automatic, cpu, cuda };

  Kind kind = Kind::automatic;
  unsigned card = 0;

  /// Reads auto, cpu, cuda or cuda:N.
  static DeviceChoice parse(std::string_view text);

  /// This choice, with `auto` settled: the first card if it is wanted and can be used, or else the CPU. CUDA
  /// is not started unless a card is wanted.
  [[nodiscard]] DeviceChoice settled(bool card_wanted) const;

  friend bool operator==(const DeviceChoice&, const DeviceChoice&) = default;
};

/// Whether one proof of this shape ends sooner on a card, counting the start of CUDA, than on `threads`
/// threads.
[[nodiscard]] bool repays_starting_cuda(const groth16::Shape& shape, unsigned threads);

/// `choice` must be settled.
[[nodiscard]] std::shared_ptr<Engine> open_engine(DeviceChoice choice, const gpu::Tuning& tuning = {});

/// A node's engines: one for each device that `choose_devices` gives for the names. Throws as that does, and
/// if a named card cannot be used.
[[nodiscard]] std::vector<std::shared_ptr<Engine>> open_engines(const std::vector<std::string>& devices,
                                                                const gpu::Tuning& tuning = {});

}  // namespace proofmill
