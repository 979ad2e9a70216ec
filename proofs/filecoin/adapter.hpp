#pragma once

// The Rust program in adapter/, which alone knows Filecoin's circuits. Each call runs it anew, so a panic or
// an abort in it ends that call and nothing else.

#include <string>
#include <vector>

#include "base/output_file.hpp"
#include "proofs/filecoin/catalogue.hpp"
#include "proofs/verifier.hpp"
#include "proofs/witness_source.hpp"

namespace proofmill::filecoin {

struct Partition {
  PublicSignals signals;
  Bytes payload;  ///< What `synthesise` takes.
};

/// Safe to use from any thread.
class Adapter {
 public:
  /// An empty path means the program beside this one.
  explicit Adapter(const std::string& path);

  /// Throws, saying how to build it, if it is not there.
  void require() const;

  /// Checks an encoded request's vanilla proofs, and derives each partition's public inputs.
  [[nodiscard]] std::vector<Partition> split(std::span<const std::byte> request) const;

  /// The adapter writes the witness straight into the context's buffer, if that has a file.
  [[nodiscard]] PackedWitness synthesise(const CircuitEntry& circuit, std::span<const std::byte> payload,
                                         const SynthesisContext& context) const;

  void write_matrices(const CircuitEntry& circuit, OutputFile& out, const std::stop_token& stop) const;

  /// A SnarkPack aggregate of a PoRep's 192-byte proofs, which has been verified.
  [[nodiscard]] Bytes aggregate(const std::string& vk_path, const std::string& srs_path,
                                std::span<const Claim> claims) const;

 private:
  std::string path_;
};

/// The path of a file that the build puts beside this program.
[[nodiscard]] std::string beside_executable(std::string_view name);

/// How to get a build that has such files.
inline constexpr const char* build_hint =
    "build with `scripts/build -DPROOFMILL_FILECOIN=ON`, which needs Rust";

}  // namespace proofmill::filecoin
