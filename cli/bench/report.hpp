#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "cli/bench/bench.hpp"
#include "proofs/curve_id.hpp"
#include "proofs/engine.hpp"

namespace proofmill::cli {

/// A benchmark's results, as lines for people or as one JSON object.
class Report {
 public:
  using Value =
      std::variant<std::string, std::uint64_t, double, std::vector<PhaseTime>, std::vector<std::string>>;

  /// `key` is the name in JSON, and ends with the unit if there is one.
  void add(std::string key, Value value);

  void print(bool json) const;

 private:
  std::vector<std::pair<std::string, Value>> rows_;
};

[[nodiscard]] double median(std::vector<double> samples);

/// The median of all runs but the first, which warms up.
[[nodiscard]] double warm_median(const std::vector<double>& samples);

[[nodiscard]] inline CurveId chosen_curve(const BenchArguments& arguments) {
  return arguments.curve == "bls12-381" ? CurveId::bls12_381 : CurveId::bn254;
}

[[nodiscard]] inline KeyUse chosen_key_use(const BenchArguments& arguments) {
  return arguments.no_tables ? KeyUse::once : KeyUse::resident;
}

}  // namespace proofmill::cli
