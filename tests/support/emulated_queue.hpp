#pragma once

// The queue for kernels that emulated_cuda.hpp runs. Its card memory is the host's.

#include <algorithm>
#include <catch2/catch.hpp>

#include "base/buffer.hpp"
#include "gpu/card_size.hpp"
#include "gpu/commitment/queue.hpp"

namespace proofmill::test {

/// Memory that starts as rubbish, as a card's does, with more rubbish after it.
class EmulatedMemory {
 public:
  explicit EmulatedMemory(std::size_t bytes) : bytes_(bytes + guard_bytes, rubbish) {}

  [[nodiscard]] gpu::Arena arena() { return {bytes_.data(), bytes_.size() - guard_bytes}; }
  [[nodiscard]] bool was_overrun() const {
    return std::ranges::count(std::span(bytes_).last(guard_bytes), rubbish) != guard_bytes;
  }

 private:
  static constexpr std::byte rubbish{0xa5};
  static constexpr std::ptrdiff_t guard_bytes = 4096;

  Bytes bytes_;
};

class EmulatedProofQueue final : public commitment::card::ProofQueue {
 public:
  EmulatedProofQueue(const gpu::BufferNeeds& needs, unsigned multiprocessors)
      : inputs_(needs.witness_bytes), workspace_(needs.workspace_bytes), multiprocessors_(multiprocessors) {}

  [[nodiscard]] unsigned multiprocessors() const override { return multiprocessors_; }
  void begin(const std::string& /*phase*/) override {}
  void launch(const void* /*kernel*/, commitment::card::Grid /*grid*/, void** /*arguments*/) override {
    FAIL("an emulated kernel was sent to CUDA");
  }
  void clear(void* memory, std::size_t bytes) override {
    std::fill_n(static_cast<std::byte*>(memory), bytes, std::byte{});
  }
  void upload(void* to, std::span<const std::byte> bytes) override {
    std::ranges::copy(bytes, static_cast<std::byte*>(to));
  }
  void download(std::span<std::byte> to, const void* from) override {
    std::copy_n(static_cast<const std::byte*>(from), to.size(), to.begin());
  }
  [[nodiscard]] gpu::Arena input_memory() override { return inputs_.arena(); }
  [[nodiscard]] gpu::Arena take_workspace() override { return workspace_.arena(); }

  [[nodiscard]] bool was_overrun() const { return inputs_.was_overrun() || workspace_.was_overrun(); }

 private:
  EmulatedMemory inputs_;
  EmulatedMemory workspace_;
  unsigned multiprocessors_;
};

}  // namespace proofmill::test
