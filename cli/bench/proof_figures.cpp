#include "cli/bench/proof_figures.hpp"

#include <sys/resource.h>

#include <algorithm>

#include "cli/bench/report.hpp"

namespace proofmill::cli {

double kernel_percent(std::vector<AttemptTrace> traces) {
  std::ranges::sort(traces, {}, &AttemptTrace::device_start);
  double busy_ms = 0;
  double end = traces.front().device_start;
  for (const AttemptTrace& trace : traces) {
    busy_ms += std::clamp(trace.device_end - end, 0.0, trace.kernel_ms);
    end = std::max(end, trace.device_end);
  }
  return 100 * busy_ms / (end - traces.front().device_start);
}

std::vector<PhaseTime> median_phases(const std::vector<Verified>& runs) {
  std::vector<PhaseTime> phases = runs.front().phases;
  for (std::size_t i = 0; i < phases.size(); ++i) {
    std::vector<double> samples(runs.size());
    std::ranges::transform(runs, samples.begin(), [i](const Verified& run) { return run.phases[i].ms; });
    phases[i].ms = median(samples);
  }
  return phases;
}

double peak_host_gib() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / (1 << 20);
}

}  // namespace proofmill::cli
