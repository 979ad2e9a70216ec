#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "gpu/arena.hpp"

namespace proofmill::commitment::card {

inline constexpr unsigned log_block_threads = 8;
inline constexpr unsigned block_threads = 1U << log_block_threads;

struct Grid {
  std::size_t blocks = 1;
  unsigned shared_bytes = 128;  ///< Enough for a sum over the block.
};

/// Runs a proof's kernels and copies in order. It is a CUDA stream, or in the tests an emulation of one.
class Queue {
 public:
  virtual ~Queue() = default;

  [[nodiscard]] virtual unsigned multiprocessors() const = 0;

  /// What is queued from here on belongs to this phase.
  virtual void begin(const std::string& phase) = 0;

  /// Every block has `block_threads` threads. `arguments` points to the kernel's arguments.
  virtual void launch(const void* kernel, Grid grid, void** arguments) = 0;

  virtual void clear(void* memory, std::size_t bytes) = 0;

  /// Pinned bytes must stay until the next download. Others are read before it returns.
  virtual void upload(void* to, std::span<const std::byte> bytes) = 0;

  /// Waits for all that is queued.
  virtual void download(std::span<std::byte> to, const void* from) = 0;

  template <class Range>
  void write(void* to, const Range& values) {
    upload(to, std::as_bytes(std::span(values)));
  }

  template <class T>
  [[nodiscard]] T read(const void* from) {
    T value{};
    download(std::as_writable_bytes(std::span(&value, 1)), from);
    return value;
  }

  template <class T>
  [[nodiscard]] std::vector<T> read_array(const void* from, std::size_t count) {
    std::vector<T> values(count);
    download(std::as_writable_bytes(std::span(values)), from);
    return values;
  }
};

/// A queue with the memory for one proof.
class ProofQueue : public Queue {
 public:
  [[nodiscard]] virtual gpu::Arena input_memory() = 0;

  /// It may wait for another proof to leave the workspace, so the inputs are uploaded first.
  [[nodiscard]] virtual gpu::Arena take_workspace() = 0;
};

}  // namespace proofmill::commitment::card
