#include <fmt/core.h>

#include "gpu/card.hpp"
#include "gpu/cards.hpp"
#include "gpu/groth16/prover.hpp"

namespace proofmill::gpu {
namespace {

class CudaEngine final : public Engine {
 public:
  CudaEngine(unsigned index, const Tuning& tuning) : index_(index), card_(index, tuning) {}

  [[nodiscard]] std::string name() const override {
    cudaDeviceProp properties{};
    PM_CUDA(cudaGetDeviceProperties(&properties, static_cast<int>(index_)));
    return fmt::format("cuda:{} ({})", index_, properties.name);
  }

  /// One on each lane, and one that the host is finishing.
  [[nodiscard]] unsigned concurrency() const override { return Card::lane_count + 1; }

  [[nodiscard]] WitnessAllocator witness_allocator() const override {
    return [index = index_](std::size_t bytes) {
      PM_CUDA(cudaSetDevice(static_cast<int>(index)));  // Or the thread would start a context on card 0.
      return allocate_pinned(bytes);
    };
  }

  [[nodiscard]] std::unique_ptr<Prover> load(std::shared_ptr<const groth16::AnyKey> key,
                                             KeyUse use) override {
    return make_groth16_prover(card_, key, use);
  }

 private:
  unsigned index_;
  Card card_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(unsigned index, const Tuning& tuning) {
  select_card(index);
  return std::make_unique<CudaEngine>(index, tuning);
}

}  // namespace proofmill::gpu
