#include "bench/sppark/problem.hpp"

#include "cli/bench/msm_problem.hpp"
#include "gpu/msm/query_upload.hpp"

void with_msm_problem(unsigned log_size,
                      const std::function<void(const void*, const void*, const void*)>& use) {
  using namespace proofmill;
  cli::MsmBenchArguments arguments;
  arguments.log_size = log_size;
  const auto problem = cli::make_msm_problem<PM_GROUP>(arguments);
  const auto points = gpu::expand_to_host<PM_GROUP>(problem.points.logarithms, gpu::Stream());
  use(points.data(), problem.scalars.data(), &problem.answer);
}
