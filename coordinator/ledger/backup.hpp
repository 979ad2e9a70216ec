#pragma once

// A backup is a folder laid out as `init` lays out a farm, with a MANIFEST of its format and of each file's
// hash. It appears whole or not at all, and so does a farm that is restored from it.

#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace proofmill {

struct BackupTotals {
  std::uint64_t files = 0;
  std::uint64_t bytes = 0;
  std::uint64_t open_jobs = 0;
};

/// Copies a coordinator's state as it is at one moment, whether or not that is running. `configs` are the
/// files to put beside it, by their names in the backup. It throws if anything in the state is missing
/// or damaged; unless that is the journal, it has then saved the rest in a folder that the error names.
BackupTotals make_backup(const std::string& state_folder, const std::map<std::string, std::string>& configs,
                         const std::string& destination);

/// Checks every file as it copies it. `adjust` may change the copy before that takes its name.
BackupTotals restore_backup(const std::string& backup, const std::string& destination,
                            const std::function<void(const std::string& folder)>& adjust);

}  // namespace proofmill
