#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "gpu/tuning.hpp"

namespace proofmill::cli {

/// What every benchmark takes.
struct BenchArguments {
  std::string device = "auto";
  std::optional<std::string> curve;
  unsigned log_size = 16;
  unsigned repeats = 5;
  std::uint64_t seed = 1;
  bool no_tables = false;
  bool json = false;
  gpu::Tuning tuning;
};

struct Groth16BenchArguments : BenchArguments {
  std::string shape = "dense";
  std::optional<std::uint64_t> constraints;
  std::optional<unsigned> batch;
};
void bench_groth16(const Groth16BenchArguments& arguments);

struct MsmBenchArguments : BenchArguments {
  std::string group = "g1";
  std::string scalars = "uniform";
};
void bench_msm(const MsmBenchArguments& arguments);

void bench_ntt(const BenchArguments& arguments);

}  // namespace proofmill::cli
