#pragma once

#include <sys/stat.h>

#include <array>
#include <optional>
#include <string>

namespace proofmill {

/// Notices what other programs do to an open journal's files. SQLite would go on writing to one that has been
/// deleted, and reading from its cache one that has been overwritten.
class JournalFiles {
 public:
  /// The journal must be open, with its write-ahead log.
  explicit JournalFiles(const std::string& path);

  /// A file that has been deleted or replaced since then.
  [[nodiscard]] std::optional<std::string> find_lost() const;

  /// Whether the journal or its log has been written since `note_writes`.
  [[nodiscard]] bool were_written() const;

  /// Call it after this process's own writes.
  void note_writes();

 private:
  struct File {
    std::string path;
    struct stat status{};
  };

  /// The journal, its log, and last the log's index, which readers write too.
  std::array<File, 3> files_;
};

}  // namespace proofmill
