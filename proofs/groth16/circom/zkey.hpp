#pragma once

#include <string>

#include "base/output_file.hpp"
#include "proofs/groth16/circom/container.hpp"
#include "proofs/groth16/key.hpp"

namespace proofmill::circom {

/// A Groth16 key in snarkjs's format. Opening one reads only its header.
class Zkey {
 public:
  explicit Zkey(const std::string& path);

  [[nodiscard]] const std::string& path() const { return file_.path(); }
  [[nodiscard]] const groth16::Shape& shape() const { return shape_; }

  /// Its points are checked to be in their groups.
  [[nodiscard]] groth16::AnyVerifyingKey read_verifying_key() const;

  /// Every point is checked to be on its curve, and every matrix entry to be in range. With a
  /// share it gives a shard's key, and reads only the `ranges_of_slice`.
  [[nodiscard]] groth16::AnyKey read_proving_key(std::optional<groth16::Share> share = std::nullopt) const;

  /// Makes the same checks, and compares the key's parts with each other. Throws `bad_input` for damage. It
  /// keeps two bits for each wire, and nothing else that grows with the key.
  void check() const;

 private:
  Container file_;
  groth16::Shape shape_{};
  std::span<const std::byte> header_points_;
};

struct ByteRange {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

/// What a shard needs of a zkey: all but the other shards' points of the wires. Its rows of H lie all through
/// their section. `read` is asked for the sections' headings.
[[nodiscard]] std::vector<ByteRange> ranges_of_slice(
    const groth16::Shape& shape, groth16::Share share,
    const std::function<void(std::uint64_t offset, std::span<std::byte> out)>& read);

/// Writes a key in snarkjs's form, with an empty record of contributions.
void write_zkey(const groth16::AnyKey& key, OutputFile& out);

}  // namespace proofmill::circom
