#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <stdexcept>

namespace proofmill::gpu {

/// Hands out consecutive pieces of memory that was reserved ahead. A copy hands out the same pieces again, so
/// passing one by value lends the rest for the length of a call.
class Arena {
 public:
  /// One that only measures, so that the code that lays memory out also says how much it needs.
  Arena() = default;
  Arena(std::byte* memory, std::size_t bytes) : memory_(memory), capacity_(bytes) {}

  template <class T = std::byte>
  T* take(std::size_t count) {
    const std::size_t start = used_;
    used_ += (count * sizeof(T) + alignment - 1) / alignment * alignment;
    if (used_ > capacity_) throw std::length_error("the card's workspace is smaller than its plan");
    return memory_ == nullptr ? nullptr : reinterpret_cast<T*>(memory_ + start);
  }

  /// Room for CUB to sort or scan this many items. Its sort keeps 1 KiB of counts for every few thousand.
  std::span<std::byte> take_cub_scratch(std::size_t items) {
    const std::size_t bytes = items + (std::size_t{1} << 20);
    std::byte* const scratch = take(bytes);
    return {scratch, scratch == nullptr ? 0 : bytes};
  }

  [[nodiscard]] std::size_t used() const { return used_; }
  [[nodiscard]] std::size_t left() const { return capacity_ - used_; }

 private:
  static constexpr std::size_t alignment = 256;

  std::byte* memory_ = nullptr;
  std::size_t capacity_ = std::numeric_limits<std::size_t>::max();
  std::size_t used_ = 0;
};

}  // namespace proofmill::gpu
