// One MSM over distinct points, with its data on the device. The points' logarithms are known, so one
// multiplication checks each result.

#include "math/msm/msm.hpp"

#include "base/error.hpp"
#include "cli/bench/report.hpp"
#include "cli/progress.hpp"
#include "gpu/primitives.hpp"
#include "math/field/sampling.hpp"
#include "proofs/groth16/query_points.hpp"
#include "worker/device_choice.hpp"

namespace proofmill::cli {
namespace {

template <class Group>
struct Problem {
  groth16::Query<Group> points;
  Buffer<U256> scalars;
  Affine<Group> answer;
};

template <class Group>
Problem<Group> make_problem(const MsmBenchArguments& arguments) {
  using Scalar = typename Group::Scalar;
  constexpr std::size_t grain = std::size_t{1} << 14;
  const std::size_t size = std::size_t{1} << arguments.log_size;
  Problem<Group> problem{{{}, Buffer<U256>(size)}, Buffer<U256>(size), {}};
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
      problem.scalars[i] =
          equal ? common : (small ? U256{random.below(256)} : seeded_integer<Scalar>(random));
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

template <class Group>
gpu::MsmRuns<Group> run_on_cpu(const Problem<Group>& problem, unsigned repeats) {
  const groth16::QueryPoints points(problem.points);
  gpu::MsmRuns<Group> runs;
  for (unsigned i = 0; i < repeats; ++i) {
    const Stopwatch watch;
    runs.results.push_back(msm(points.get(), problem.scalars).to_affine());
    runs.ms.push_back(watch.elapsed_ms());
  }
  return runs;
}

template <class Group>
void run(const MsmBenchArguments& arguments, DeviceChoice device, Report& report) {
  Progress progress;
  progress.stage("making points and scalars");
  const Problem<Group> problem = make_problem<Group>(arguments);
  progress.stage("running");
  const gpu::MsmRuns<Group> runs =
      device.kind == DeviceChoice::Kind::cpu
          ? run_on_cpu(problem, arguments.repeats + 1)
          : gpu::run_msm({device.card, arguments.repeats + 1, arguments.tuning}, problem.points,
                         problem.scalars, chosen_key_use(arguments));
  progress.finish();
  for (const Affine<Group>& result : runs.results) {
    if (result != problem.answer) throw Error(ErrorKind::rejected, "the MSM gave a wrong sum");
  }
  if (!runs.plan.empty()) report.add("plan", runs.plan);
  report.add("median_ms", warm_median(runs.ms));
}

}  // namespace

void bench_msm(const MsmBenchArguments& arguments) {
  const DeviceChoice device = DeviceChoice::parse(arguments.device).settled(true);
  Report report;
  report.add("device", open_engine(device)->name());
  report.add("curve", std::string(curve_name(chosen_curve(arguments))));
  report.add("group", arguments.group);
  report.add("points", std::uint64_t{1} << arguments.log_size);
  report.add("scalars", arguments.scalars);
  with_curve(chosen_curve(arguments), [&]<class Curve>(Curve) {
    (arguments.group == "g1" ? run<typename Curve::G1> : run<typename Curve::G2>)(arguments, device, report);
  });
  report.print(arguments.json);
}

}  // namespace proofmill::cli
