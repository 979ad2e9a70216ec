#pragma once

#include "systems/groth16/synthesis/wasm/mapping.hpp"

namespace proofmill::wasm {

/// A program's memory. It lies at the start of 8 GiB of reserved addresses, which a 32-bit address and a
/// 32-bit offset cannot leave. The rest of them fault, and the fault becomes a trap. So neither the program
/// nor a HostFunction that follows its pointers checks any bounds.
///
/// Getting fresh pages from the system can take longer than the run that fills them, so a large memory can
/// serve several runs.
class LinearMemory {
 public:
  /// Gives a run this many bytes of zeros. The memory must be new or wiped.
  void open(std::size_t bytes);

  /// Returns false if the system refuses.
  [[nodiscard]] bool grow(std::size_t added_bytes);

  /// Erases what the last run left. A large memory keeps its pages, though the system may take them back.
  void wipe();

  /// Frees all of it.
  void release();

  [[nodiscard]] std::span<std::byte> bytes() const { return reserved_.bytes().first(size_); }
  [[nodiscard]] std::span<const std::byte> reserved() const { return reserved_.bytes(); }

 private:
  Mapping reserved_;
  std::size_t size_ = 0;
};

}  // namespace proofmill::wasm
