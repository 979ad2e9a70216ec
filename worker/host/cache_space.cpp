#include "worker/host/cache_space.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/file_error.hpp"
#include "base/text.hpp"

namespace proofmill {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t stat_block_bytes = 512;

/// The space that the caches leave free if they can, for certificates, logs and the next inputs.
std::uint64_t margin_of(const fs::space_info& space) {
  return std::min<std::uint64_t>(std::uint64_t{1} << 30, space.capacity / 16);
}

}  // namespace

CacheSpace& CacheSpace::shared() {
  // It is never destroyed, since the threads of a hung node may still use it while the process exits.
  static CacheSpace& space = *new CacheSpace;
  return space;
}

// The caller must hold the mutex.
template <class T>
CacheSpace::Hold CacheSpace::add_until_released(std::list<T>& list, T entry) {
  const auto place = list.insert(list.end(), std::move(entry));
  return {&*place, [this, &list, place](const void* /*entry*/) {
            const std::scoped_lock lock(mutex_);
            list.erase(place);
            ++releases_;
            released_.notify_all();
          }};
}

CacheSpace::Hold CacheSpace::add_cache(const fs::path& folder, std::string ending) {
  const std::scoped_lock lock(mutex_);
  return add_until_released(caches_, {folder, std::move(ending)});
}

CacheSpace::Hold CacheSpace::keep(const fs::path& file) {
  const std::scoped_lock lock(mutex_);
  return add_until_released(kept_, file);
}

CacheSpace::Survey CacheSpace::survey(const fs::path& place) const {
  struct stat disk{};
  if (stat(place.c_str(), &disk) != 0) throw file_error("read", place);
  Survey found;
  std::error_code ignored;
  for (const Cache& cache : caches_) {
    for (const fs::directory_entry& entry : fs::directory_iterator(cache.folder, ignored)) {
      const fs::path& path = entry.path();
      struct stat file{};
      if (!path.native().ends_with(cache.ending) || lstat(path.c_str(), &file) != 0 ||
          !S_ISREG(file.st_mode) || file.st_dev != disk.st_dev)
        continue;
      const std::uint64_t bytes = static_cast<std::uint64_t>(file.st_blocks) * stat_block_bytes;
      if (std::ranges::count(kept_, path) == 0) {
        found.idle.emplace_back(entry.last_write_time(ignored), path);
        found.idle_bytes += bytes;
      } else if (std::ranges::count(waiting_, path) == 0) {
        found.kept_bytes += bytes;
      }
    }
  }
  std::ranges::sort(found.idle);
  return found;
}

// The free space is measured after each deletion, since deleting a file that is still open frees nothing.
void CacheSpace::evict(const Survey& found, const fs::path& place, std::uint64_t wanted_bytes) {
  for (const auto& [time, path] : found.idle) {
    if (fs::space(place).available >= wanted_bytes) return;
    unlink(path.c_str());
  }
}

void CacheSpace::allocate(const DiskFile& file, std::uint64_t offset, std::uint64_t bytes,
                          std::uint64_t missing_bytes, const std::stop_token& stop) {
  if (missing_bytes == 0) return;
  const fs::path place = file.path();
  std::unique_lock lock(mutex_);
  while (true) {
    const fs::space_info space = fs::space(place);
    // An optional file may not have taken its space yet.
    std::uint64_t wanted = missing_bytes + margin_of(space);
    for (const OptionalWriter& writer : optional_writers_) wanted += writer.bytes;
    if (space.available >= wanted) break;
    const Survey found = survey(place);
    const bool can_fit = space.available + found.idle_bytes >= missing_bytes;
    if (can_fit) evict(found, place, missing_bytes + margin_of(space));
    const std::uint64_t free = fs::space(place).available;
    if (free >= wanted) break;
    for (OptionalWriter& writer : optional_writers_) writer.yield.request_stop();
    if (optional_writers_.empty() && free >= missing_bytes) break;
    const std::uint64_t most = free + (can_fit ? 0 : found.idle_bytes) + found.kept_bytes;
    if (optional_writers_.empty() && most < missing_bytes) {
      throw environment_error(fmt::format("cannot write {}: No space left on device: it needs {}, and would "
                                          "have {} with the caches emptied",
                                          file.path(), format_bytes(missing_bytes), format_bytes(most)),
                              "make room on the disk of its data folder");
    }
    const auto waiter = waiting_.insert(waiting_.end(), place);
    released_.wait(lock, stop, [this, before = releases_] { return releases_ != before; });
    waiting_.erase(waiter);
    if (stop.stop_requested()) throw environment_error("the wait for room on the disk was stopped");
  }
  // If the file system has no fallocate, the space is not reserved, and a later write may fail.
  if (fallocate(file.descriptor(), FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
                static_cast<off_t>(bytes)) != 0 &&
      errno == ENOSPC)
    throw file_error("write", file.path());
}

CacheSpace::Hold CacheSpace::make_optional_room(const fs::path& folder, std::uint64_t bytes,
                                                std::stop_source yield) {
  const std::scoped_lock lock(mutex_);
  const fs::space_info space = fs::space(folder);
  // Twice the margin, so that the next input does not evict this file again.
  const std::uint64_t wanted = bytes + 2 * margin_of(space);
  if (space.available < wanted) {
    const Survey found = survey(folder);
    if (space.available + found.idle_bytes >= wanted) evict(found, folder, wanted);
  }
  if (const std::uint64_t free = fs::space(folder).available; free < wanted || !waiting_.empty())
    throw environment_error(
        fmt::format("it takes {}, and the disk has {} free", format_bytes(bytes), format_bytes(free)));
  return add_until_released(optional_writers_, {std::move(yield), bytes});
}

}  // namespace proofmill
