#pragma once

#include <condition_variable>
#include <filesystem>
#include <list>
#include <memory>
#include <mutex>
#include <stop_token>
#include <vector>

#include "base/disk.hpp"

namespace proofmill {

/// Manages the disk space that a worker's caches share. Each cache has its own size limit, but the disk may
/// be smaller than their sum, or other programs may fill it. So a writer that needs space deletes the least
/// recently used files of all the caches on that disk. Safe to use from any thread.
class CacheSpace {
 public:
  /// A registration, which ends when its last copy is destroyed.
  using Hold = std::shared_ptr<const void>;

  /// The one instance in this process.
  [[nodiscard]] static CacheSpace& shared();

  /// Allows the folder's files whose names have this ending to be deleted to make space.
  [[nodiscard]] Hold add_cache(const std::filesystem::path& folder, std::string ending = {});

  /// Protects a file from deletion. It need not exist yet.
  [[nodiscard]] Hold keep(const std::filesystem::path& file);

  /// Reserves disk blocks for a range of a file that a job needs. `missing_bytes` is how much of the range
  /// has no blocks yet. It waits if only protected files can free enough space, and throws if the disk is too
  /// small.
  void allocate(const DiskFile& file, std::uint64_t offset, std::uint64_t bytes, std::uint64_t missing_bytes,
                const std::stop_token& stop);

  /// Makes space for a file that is only an optimisation. If it cannot, it throws and deletes nothing.
  /// `yield` is set when a job needs the space, and the writer must then give up.
  [[nodiscard]] Hold make_optional_room(const std::filesystem::path& folder, std::uint64_t bytes,
                                        std::stop_source yield);

 private:
  struct Cache {
    std::filesystem::path folder;
    std::string ending;
  };

  struct OptionalWriter {
    std::stop_source yield;
    std::uint64_t bytes;
  };

  struct Survey {
    std::vector<std::pair<std::filesystem::file_time_type, std::filesystem::path>> idle;  ///< Oldest first.
    std::uint64_t idle_bytes = 0;
    std::uint64_t kept_bytes = 0;  ///< Protected files, except those whose own writers are waiting for space.
  };

  template <class T>
  [[nodiscard]] Hold add_until_released(std::list<T>& list, T entry);

  [[nodiscard]] Survey survey(const std::filesystem::path& place) const;
  static void evict(const Survey& found, const std::filesystem::path& place, std::uint64_t wanted_bytes);

  std::mutex mutex_;
  std::condition_variable_any released_;
  std::uint64_t releases_ = 0;
  std::list<Cache> caches_;
  std::list<std::filesystem::path> kept_, waiting_;
  std::list<OptionalWriter> optional_writers_;
};

}  // namespace proofmill
