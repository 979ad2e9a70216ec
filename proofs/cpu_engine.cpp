#include "proofs/cpu_engine.hpp"

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "proofs/groth16/cpu_prover.hpp"

namespace proofmill {
namespace {

class CpuEngine final : public Engine {
 public:
  [[nodiscard]] std::string name() const override {
    return "cpu (" + format_count(thread_count(), "thread") + ")";
  }
  [[nodiscard]] unsigned concurrency() const override { return 1; }
  [[nodiscard]] WitnessAllocator witness_allocator() const override { return allocate_pageable; }

  [[nodiscard]] std::unique_ptr<Prover> load(std::shared_ptr<const groth16::AnyKey> key,
                                             KeyUse /*use*/) override {
    return groth16::make_cpu_prover(key);
  }
};

}  // namespace

std::unique_ptr<Engine> make_cpu_engine() { return std::make_unique<CpuEngine>(); }

}  // namespace proofmill
