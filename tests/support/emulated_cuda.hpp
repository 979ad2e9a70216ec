#pragma once

// Enough of CUDA for g++ to compile the kernels of GKR and of hash proofs, and run them. Include it before
// them.
//
// Blocks run one after another, and a block's threads are fibers that each run until a barrier or a shuffle.
// Every other launch runs them in reverse, so a missing barrier changes the result, and a barrier that some
// threads never reach is reported. It knows nothing of caches, or of blocks that overlap.

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "base/buffer.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's.
#define __global__
#define __device__
#define __constant__
#define __shared__ static
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)

struct uint4 {
  unsigned x, y, z, w;
};

struct EmulatedIndex {
  unsigned x;
};

inline EmulatedIndex threadIdx, blockIdx, gridDim;

/// What a kernel declares as `extern __shared__`.
alignas(16) inline std::byte dynamic_shared_memory[64 << 10];

namespace proofmill::test {

class EmulatedCard {
 public:
  static constexpr unsigned threads = 256;
  static constexpr unsigned lanes = 32;

  static EmulatedCard& get() {
    static EmulatedCard card;
    return card;
  }

  void launch(unsigned blocks, const std::function<void()>& kernel) {
    if (blocks == 0) throw std::logic_error("a launch has no blocks");
    kernel_ = &kernel;
    gridDim.x = blocks;
    reversed_ = ++launches_ % 2 == 1;
    for (unsigned i = 0; i < blocks; ++i) {
      blockIdx.x = reversed_ ? blocks - 1 - i : i;
      run_block();
    }
  }

  [[nodiscard]] std::size_t launches() const { return launches_; }

  void sync_block() { wait(block_, threads); }

  void sync_warp() { wait(warps_[threadIdx.x / lanes].barrier, lanes); }

  /// `lane` may be past the warp, and then the thread gets its own value.
  std::uint64_t shuffle(std::uint64_t value, unsigned lane) {
    Warp& warp = warps_[threadIdx.x / lanes];
    auto& values = warp.values[warp.barrier.passed % 2];
    values[threadIdx.x % lanes] = value;
    wait(warp.barrier, lanes);
    return lane < lanes ? values[lane] : value;
  }

 private:
  using Place = std::array<void*, 5>;

  struct Barrier {
    unsigned arrived = 0;
    unsigned passed = 0;
  };

  struct Warp {
    Barrier barrier;
    std::array<std::array<std::uint64_t, lanes>, 2> values{};
  };

  struct Fiber {
    Buffer<std::byte> stack{std::size_t{64} << 10};
    Place place{};
    const Barrier* awaited = nullptr;
    unsigned awaited_pass = 0;
    bool done = false;
  };

  // swapcontext makes a system call, so it only starts each fiber.
  EmulatedCard() {
    for (threadIdx.x = 0; threadIdx.x < threads; ++threadIdx.x) start(fibers_[threadIdx.x]);
  }

  [[gnu::noinline]] void start(Fiber& fiber) {
    ucontext_t context{};
    getcontext(&context);
    context.uc_stack = {fiber.stack.data(), 0, fiber.stack.size()};
    makecontext(&context, serve, 0);
    starting = this;
    if (__builtin_setjmp(scheduler_.data()) == 0) setcontext(&context);
  }

  static void serve() {
    EmulatedCard& card = *starting;
    while (true) {
      jump(card.fibers_[threadIdx.x].place, card.scheduler_);
      (*card.kernel_)();
      card.fibers_[threadIdx.x].done = true;
    }
  }

  [[gnu::noinline]] static void resume(Place& place) { __builtin_longjmp(place.data(), 1); }

  [[gnu::noinline]] static void jump(Place& from, Place& to) {
    if (__builtin_setjmp(from.data()) == 0) resume(to);
  }

  void wait(Barrier& barrier, unsigned count) {
    Fiber& fiber = fibers_[threadIdx.x];
    fiber.awaited = &barrier;
    fiber.awaited_pass = barrier.passed + 1;
    if (++barrier.arrived == count) barrier = {0, barrier.passed + 1};
    jump(fiber.place, scheduler_);
  }

  void run_block() {
    for (Fiber& fiber : fibers_) fiber.done = false;
    for (unsigned left = threads; left > 0;) {
      bool moved = false;
      for (unsigned i = 0; i < threads; ++i) {
        threadIdx.x = reversed_ ? threads - 1 - i : i;
        Fiber& fiber = fibers_[threadIdx.x];
        if (fiber.done || (fiber.awaited != nullptr && fiber.awaited->passed < fiber.awaited_pass)) continue;
        jump(scheduler_, fiber.place);
        moved = true;
        if (fiber.done) --left;
      }
      if (!moved) throw std::logic_error("some threads wait at a barrier that the others never reach");
    }
  }

  static inline EmulatedCard* starting = nullptr;

  std::vector<Fiber> fibers_{threads};
  std::array<Warp, threads / lanes> warps_;
  Barrier block_;
  Place scheduler_{};
  const std::function<void()>* kernel_ = nullptr;
  std::size_t launches_ = 0;
  bool reversed_ = false;
};

}  // namespace proofmill::test

inline void __syncthreads() { proofmill::test::EmulatedCard::get().sync_block(); }
inline void __syncwarp() { proofmill::test::EmulatedCard::get().sync_warp(); }
inline void __threadfence() {}

template <class T>
T __shfl_sync(unsigned /*mask*/, T value, int lane) {
  return static_cast<T>(
      proofmill::test::EmulatedCard::get().shuffle(value, static_cast<unsigned>(lane) % 32));
}

template <class T>
T __shfl_down_sync(unsigned /*mask*/, T value, unsigned distance) {
  return static_cast<T>(proofmill::test::EmulatedCard::get().shuffle(value, threadIdx.x % 32 + distance));
}

/// Shared memory starts as rubbish, and the kernel must keep within the part that it asked for.
inline void launch_emulated(std::size_t blocks, unsigned shared_bytes, const std::function<void()>& kernel) {
  constexpr std::byte rubbish{0x5a};
  std::ranges::fill(dynamic_shared_memory, rubbish);
  proofmill::test::EmulatedCard::get().launch(static_cast<unsigned>(blocks), kernel);
  const auto rest = std::span(dynamic_shared_memory).subspan(shared_bytes);
  if (!std::ranges::all_of(rest, [](std::byte byte) { return byte == rubbish; }))
    throw std::logic_error("a kernel wrote past its shared memory");
}

/// CUDA's type is not std::uint64_t, so the bytes are copied.
inline void atomicXor(unsigned long long* target, std::uint64_t value) {
  std::uint64_t before = 0;
  std::memcpy(&before, target, sizeof before);
  value ^= before;
  std::memcpy(target, &value, sizeof value);
}

inline void atomicMax(unsigned* target, unsigned value) { *target = std::max(*target, value); }

inline unsigned atomicAdd(unsigned* target, unsigned value) {
  return std::exchange(*target, *target + value);
}

inline unsigned atomicMin(unsigned* target, unsigned value) {
  return std::exchange(*target, std::min(*target, value));
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>((std::uint64_t{high} << 32 | low) >> shift % 32);
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  const std::uint64_t bytes = std::uint64_t{high} << 32 | low;
  unsigned result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    result |= static_cast<unsigned>(bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
  }
  return result;
}
// NOLINTEND(bugprone-reserved-identifier)
