#pragma once

// An MSM over distinct points whose logarithms are known, so that one multiplication gives its answer.

#include "base/parallel.hpp"
#include "cli/bench/bench.hpp"
#include "math/field/sampling.hpp"
#include "proofs/groth16/key.hpp"

namespace proofmill::cli {

struct MsmBenchArguments : BenchArguments {
  std::string group = "g1";
  std::string scalars = "uniform";
};

template <class Group>
struct MsmProblem {
  groth16::Query<Group> points;
  Buffer<U256> scalars;
  Affine<Group> answer;
};

template <class Group>
MsmProblem<Group> make_msm_problem(const MsmBenchArguments& arguments) {
  using Scalar = typename Group::Scalar;
  constexpr std::size_t grain = std::size_t{1} << 14;
  const std::size_t size = std::size_t{1} << arguments.log_size;
  MsmProblem<Group> problem{{{}, Buffer<U256>(size)}, Buffer<U256>(size), {}};
  SeededRandom shared(arguments.seed, size);
  const U256 common = seeded_integer<Scalar>(shared);
  const bool equal = arguments.scalars == "equal";
  const bool small = arguments.scalars == "small";

  std::vector<Scalar> partial_sums(size / grain + 1);
  parallel_ranges(size, grain, [&](std::size_t begin, std::size_t end) {
    SeededRandom random(arguments.seed, begin);
    Scalar sum{};
    for (std::size_t i = begin; i < end; ++i) {
      const U256 logarithm = problem.points.logarithms[i] = seeded_integer<Scalar>(random);
      problem.scalars[i] = equal ? common : seeded_integer<Scalar>(random);
      if (small) problem.scalars[i] = {random.below(256)};
      sum += Scalar{logarithm} * Scalar{problem.scalars[i]};
    }
    partial_sums[begin / grain] = sum;
  });
  Scalar total{};
  for (const Scalar& sum : partial_sums) total += sum;
  // A product of two plain integers carries 1/R, which from_plain takes out.
  problem.answer = multiply(Group::generator(), Scalar::from_plain(total.raw).raw).to_affine();
  return problem;
}

}  // namespace proofmill::cli
