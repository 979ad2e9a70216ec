#pragma once

// Keccak-256, as Ethereum pads it, of many messages. Each block of 136 bytes is one instance of the
// permutation. A verifier chains them by taking a block's result from the proof, so it permutes nothing.

#include <optional>
#include <string>

#include "proofs/gkr/keccak/permutation.hpp"

namespace proofmill::gkr::keccak {

class Messages {
 public:
  enum class BlankLines : std::uint8_t {
    only_at_end,     ///< Where they are passed over. The empty message is written 0x.
    empty_messages,  ///< For checking a proof that release 0.1.0 made of the file.
  };

  /// One message in hex on each line, with or without 0x.
  [[nodiscard]] static Messages parse(std::span<const std::byte> text, const std::string& name,
                                      BlankLines blank_lines = BlankLines::only_at_end);

  void add(std::span<const std::byte> message);

  [[nodiscard]] std::size_t size() const { return ends_.size(); }
  [[nodiscard]] std::span<const std::byte> operator[](std::size_t index) const;
  [[nodiscard]] std::uint64_t permutations() const {
    return last_blocks_.empty() ? 0 : last_blocks_.back() + 1;
  }

  /// For each message, the number of the permutation that gives its hash.
  [[nodiscard]] std::span<const std::uint64_t> last_blocks() const { return last_blocks_; }

 private:
  Bytes bytes_;
  std::vector<std::size_t> ends_;
  std::vector<std::uint64_t> last_blocks_;
};

/// The state before each permutation.
[[nodiscard]] std::vector<State> permutation_inputs(const Messages& messages);

[[nodiscard]] inline Instances as_instances(std::span<const State> inputs) {
  return {std::as_bytes(inputs), inputs.size(), state_bits};
}

/// Why the file does not prove these messages' hashes, or nothing if it does. Any bytes are safe to pass.
[[nodiscard]] std::optional<std::string> find_fault(const Messages& messages,
                                                    std::span<const std::byte> proof);

/// The hashes in a valid proof, each as a line of hex.
[[nodiscard]] std::string hashes_in(std::span<const std::byte> proof,
                                    std::span<const std::uint64_t> last_blocks);

}  // namespace proofmill::gkr::keccak
