#pragma once

// SQLite takes a write-ahead log that is missing or damaged for one that ends early, and opens an older
// journal without a word. So a file beside the journal, its mark, holds the uptime that the latest commit
// stored. The mark is written after the commit is durable, so it is never ahead of a whole journal, and it
// needs no sync.

#include "base/disk.hpp"
#include "coordinator/ledger/database.hpp"

namespace proofmill {

class CommitMark {
 public:
  /// Throws if the journal lacks a commit that its mark names.
  static void require_reached(Database& journal, const std::string& journal_path);

  /// Checks that, and opens the mark or makes it.
  CommitMark(Database& journal, const std::string& journal_path);

  /// A mark that cannot be written stays behind, which is safe.
  void advance(double uptime_ms) const noexcept;

 private:
  DiskFile file_;
};

}  // namespace proofmill
