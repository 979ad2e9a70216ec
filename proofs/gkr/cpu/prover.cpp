#include "proofs/gkr/cpu/prover.hpp"

#include <cstdlib>
#include <mutex>

#include "proofs/gkr/cpu/executor.hpp"
#include "proofs/gkr/steps/schedule.hpp"
#include "proofs/gkr/steps/wiring.hpp"

namespace proofmill::gkr {
namespace {

class CpuProver final : public PartProver {
 public:
  CpuProver(std::shared_ptr<const Circuit> circuit, const Tuning& tuning, Isa isa)
      : circuit_(std::move(circuit)),
        tuning_(tuning),
        isa_(isa),
        wiring_(*circuit_, tuning),
        views_(wiring_.views([](std::span<const std::byte> bytes) { return bytes.data(); })) {}

  [[nodiscard]] std::uint32_t max_instances() const override { return max_part_instances(*circuit_); }

  PartOutcome prove(const Instances& instances, std::span<std::byte> part) override {
    const std::scoped_lock lock(mutex_);
    const std::size_t bytes =
        WorkspacePlan(*circuit_, instances.count, instances.private_values, tuning_).bytes;
    if (workspace_.size() < bytes) {
      workspace_ = {};
      workspace_ = Buffer<std::byte>(bytes);
    }
    return with_fields(circuit_->field, [&]<class Base, class F>() {
      cpu::Executor<F> executor(isa_, views_);
      Schedule<F, cpu::Executor<F>> schedule(executor, *circuit_, circuit_->coefficients.data(), instances,
                                             tuning_, workspace_.data());
      return executor.with_times(schedule.run(part));
    });
  }

 private:
  std::shared_ptr<const Circuit> circuit_;
  Tuning tuning_;
  Isa isa_;
  Wiring wiring_;
  std::vector<LayerView> views_;
  std::mutex mutex_;
  Buffer<std::byte> workspace_;
};

}  // namespace

Isa best_isa() {
#ifdef __x86_64__
  if (std::getenv("PROOFMILL_PORTABLE_ARITHMETIC") != nullptr) return Isa::portable;
  if (__builtin_cpu_supports("avx512f")) return Isa::avx512;
  if (__builtin_cpu_supports("avx2")) return Isa::avx2;
#endif
  return Isa::portable;
}

std::unique_ptr<PartProver> make_cpu_prover(std::shared_ptr<const Circuit> circuit, const Tuning& tuning,
                                            Isa isa) {
  return std::make_unique<CpuProver>(std::move(circuit), tuning, isa);
}

}  // namespace proofmill::gkr
