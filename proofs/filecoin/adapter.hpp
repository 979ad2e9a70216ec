#pragma once

// The Rust program in adapter/, which runs Filecoin's crates. Each call runs it anew, so a panic or an abort
// in it ends that call and nothing else.

#include <stop_token>
#include <string>
#include <vector>

#include "base/disk.hpp"
#include "base/output_file.hpp"
#include "proofs/filecoin/catalogue.hpp"
#include "proofs/packed_witness.hpp"
#include "proofs/verifier.hpp"

namespace proofmill::filecoin {

/// A request's partitions, whose vanilla proofs have been checked.
struct Partitions {
  struct Partition {
    PublicSignals signals;
    std::size_t offset, size;  ///< Of its payload in `bytes`.
  };

  Bytes bytes;
  std::vector<Partition> list;

  /// What `make_witness` takes.
  [[nodiscard]] std::span<const std::byte> payload(std::size_t index) const {
    return std::span(bytes).subspan(list.at(index).offset, list.at(index).size);
  }
};

struct Child;

/// Safe to use from any thread.
class Adapter {
 public:
  /// An empty path means the program beside this one.
  explicit Adapter(const std::string& path);

  /// Throws, saying how to build it, if it is not there.
  void require() const;

  /// Derives the public inputs of an encoded request for this circuit, and checks its vanilla proofs.
  [[nodiscard]] Partitions split(const CircuitEntry& circuit, std::span<const std::byte> request) const;

  /// The same for a request in a range of a file, which is never in memory whole.
  [[nodiscard]] Partitions split(const CircuitEntry& circuit, const DiskFile& file, std::uint64_t offset,
                                 std::uint64_t size) const;

  /// An encoded request for a sector that was never sealed, which Filecoin's verifier accepts. It depends
  /// only on these arguments. A WindowPoSt's is a full partition of sectors, and only a PoRep's sector can
  /// lack data.
  [[nodiscard]] Bytes generate(const CircuitEntry& circuit, std::uint64_t sector, bool has_data) const;

  void write_matrices(const CircuitEntry& circuit, OutputFile& out, const std::stop_token& stop) const;

  /// A SnarkPack aggregate of a PoRep's 192-byte proofs, which has been verified.
  [[nodiscard]] Bytes aggregate(const std::string& vk_path, const std::string& srs_path,
                                std::span<const Claim> claims) const;

 private:
  [[nodiscard]] Partitions run_split(const CircuitEntry& circuit, Child child) const;

  std::string path_;
};

/// The path of a file that the build puts beside this program.
[[nodiscard]] std::string beside_executable(std::string_view name);

/// How to get a build that has such files.
inline constexpr const char* build_hint =
    "build with `scripts/build -DPROOFMILL_FILECOIN=ON`, which needs Rust";

}  // namespace proofmill::filecoin
