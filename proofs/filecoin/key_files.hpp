#pragma once

#include <functional>
#include <map>
#include <stop_token>
#include <string>

#include "proofs/filecoin/catalogue.hpp"

namespace proofmill::filecoin {

/// A digest is the start of a file's BLAKE2b-512, in hex.
inline constexpr std::size_t digest_digits = 32;

/// By the files' names.
using Digests = std::map<std::string, std::string, std::less<>>;

[[nodiscard]] Digests published_digests();

/// A file in the form of Filecoin's parameters.json.
[[nodiscard]] Digests read_manifest(const std::string& path);

/// One of Filecoin's parameter files, where it should be on this host. Its errors are the environment's.
struct KeyFile {
  std::string path;
  std::string digest;  ///< Empty if the manifest lacks the file.
  std::string remedy;  ///< How to get it.

  /// Throws unless it is there and in the manifest. It reads nothing.
  void require() const;

  /// Reads it through, and throws unless it has its digest. `advance` is told the percentage that is read.
  void check(const std::stop_token& stop = {}, const std::function<void(unsigned)>& advance = {}) const;
};

class KeyFolder {
 public:
  /// An empty `folder` means FIL_PROOFS_PARAMETER_CACHE, or else where Filecoin's software keeps its keys.
  KeyFolder(std::string folder, Digests digests);

  [[nodiscard]] KeyFile params(const CircuitEntry& circuit) const;
  [[nodiscard]] KeyFile verifying_key(const CircuitEntry& circuit) const;

  /// SnarkPack's, which all sizes share.
  [[nodiscard]] KeyFile srs(const CircuitEntry& circuit) const;

 private:
  [[nodiscard]] KeyFile file(const std::string& name, const CircuitEntry& circuit) const;

  std::string folder_;
  Digests digests_;
};

}  // namespace proofmill::filecoin
