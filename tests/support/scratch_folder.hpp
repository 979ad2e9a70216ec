#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "base/file_error.hpp"

namespace proofmill::test {

/// A new, empty folder, which goes with all that is in it.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "proofmill-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw file_error("create", name);
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace proofmill::test
