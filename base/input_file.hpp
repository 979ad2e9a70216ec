#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "base/buffer.hpp"

namespace proofmill {

/// A file's bytes, read-only. A regular file is mapped; a pipe is read to its end.
class InputFile {
 public:
  /// A pipe is held in memory, and one such as /dev/zero never ends.
  static constexpr std::size_t max_pipe_bytes = std::size_t{4} << 30;

  explicit InputFile(std::string path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }

  /// Takes a part of `bytes()` out of the process's memory. It can still be read, from the system's cache.
  void forget(std::span<const std::byte> part) const;

 private:
  void read_pipe(int descriptor);

  std::string path_;
  void* mapping_ = nullptr;
  Bytes piped_;
  std::span<const std::byte> bytes_;
};

}  // namespace proofmill
