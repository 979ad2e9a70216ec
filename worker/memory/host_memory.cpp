#include "worker/memory/host_memory.hpp"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>

namespace proofmill {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

std::uint64_t page_bytes() { return static_cast<std::uint64_t>(getpagesize()); }

/// The least limit on the way from the mount to the group. A container sees its own group at the mount, and
/// the rest of the way missing. A file that says "max" reads as no number.
std::uint64_t least_limit(fs::path folder, const fs::path& group, const char* file) {
  const auto read = [&] {
    std::uint64_t limit = 0;
    return std::ifstream(folder / file) >> limit ? limit : unlimited;
  };
  std::uint64_t least = read();
  for (const fs::path& step : group.relative_path()) {
    folder /= step;
    least = std::min(least, read());
  }
  return least;
}

}  // namespace

std::uint64_t allowed_memory_bytes(const std::string& root) {
  std::uint64_t least = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes();
  std::ifstream groups(root + "/proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string group;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, group)) {
    if (controllers.empty()) {
      least = std::min({least, least_limit(root + "/sys/fs/cgroup", group, "memory.max"),
                        least_limit(root + "/sys/fs/cgroup", group, "memory.high")});
    } else if (("," + controllers + ",").find(",memory,") != std::string::npos) {
      least = std::min(least, least_limit(root + "/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
    }
  }
  return least;
}

std::uint64_t resident_bytes() {
  std::uint64_t mapped_pages = 0;
  std::uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * page_bytes();
}

void limit_malloc_hoard() {
  // Blocks that a task of an MSM takes and frees stay below this, and so are not faulted in again each time.
  constexpr int block_bytes = 2 << 20;
  mallopt(M_MMAP_THRESHOLD, block_bytes);
  mallopt(M_TRIM_THRESHOLD, block_bytes);
}

void return_freed_memory() { malloc_trim(0); }

}  // namespace proofmill
