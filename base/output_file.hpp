#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.hpp"

namespace proofmill {

/// A file that appears whole or not at all. Until `commit` it has no name, so neither an error nor a kill
/// leaves anything behind, and a file already at the path stays as it was. A path that is a pipe or a device,
/// such as /dev/stdout, is written directly.
///
/// Open it before the long work, so that a wrong path costs the user no wait.
class OutputFile {
 public:
  enum class Access : std::uint8_t {
    usual,       ///< As the umask allows, or as the file that it replaces had.
    owner_only,  ///< Mode 0600 from its first byte on, for a secret.
  };

  explicit OutputFile(std::string path, Access access = Access::usual);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }

  /// Ends the writing: puts the content on disk, which is where a full disk shows, or closes a stream. Of
  /// several files that belong together, sync all before committing any.
  void sync();

  /// Syncs the file and gives it its name.
  void commit();

 private:
  void open_stream();
  void open_staged(Access wanted);
  [[nodiscard]] std::string new_staging_path() const;

  std::string path_;
  std::string target_;   ///< The path with links followed; empty when writing directly.
  std::string staging_;  ///< The name that the content has before it is renamed, if any.
  Descriptor file_;
  bool synced_ = false;
};

/// Refuses outputs that would overwrite an input or each other.
void require_distinct_files(const std::vector<std::string>& inputs, const std::vector<std::string>& outputs);

}  // namespace proofmill
