#pragma once

// Files that a server keeps: read and written by range, private to their owner, and synced.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/descriptor.hpp"

namespace proofmill {

/// Safe to use from several threads.
class DiskFile {
 public:
  [[nodiscard]] static DiskFile open_to_read(std::string path);

  /// Makes it, readable only by its owner, if it is missing.
  [[nodiscard]] static DiskFile open_to_write(std::string path);

  /// A file in `folder` that has no name, and so goes with the process.
  [[nodiscard]] static DiskFile unnamed(const std::string& folder);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] int descriptor() const { return file_.get(); }
  [[nodiscard]] std::uint64_t size() const;

  /// False if the file ends before `out` is full.
  [[nodiscard]] bool read(std::uint64_t offset, std::span<std::byte> out) const;
  void write(std::uint64_t offset, std::span<const std::byte> bytes) const;
  void resize(std::uint64_t size) const;
  void sync() const;

  /// Takes the file for this process until it is closed. False if another has it.
  [[nodiscard]] bool try_lock() const;

 private:
  DiskFile(Descriptor file, std::string path) : file_(std::move(file)), path_(std::move(path)) {}

  Descriptor file_;
  std::string path_;
};

/// With its parents. It is closed to others if it is new.
void make_private_folder(const std::string& path);

/// Makes the names in a folder last through a power cut.
void sync_folder(const std::string& path);

/// Replaces a file, whole or not at all, with one that only its owner can read.
void write_secret_file(const std::string& path, std::string_view text);

[[nodiscard]] std::string read_text_file(const std::string& path);

}  // namespace proofmill
