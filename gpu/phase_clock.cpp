#include "gpu/phase_clock.hpp"

namespace proofmill::gpu {

void PhaseClock::record() {
  if (events_.size() == names_.size()) events_.emplace_back();
  events_[names_.size()].record(*stream_);
}

void PhaseClock::begin(const std::string& name) {
  if (!names_.empty() && names_.back() == name) return;
  record();
  names_.push_back(name);
}

std::vector<PhaseTime> PhaseClock::finish() const {
  events_[names_.size()].wait();
  std::vector<PhaseTime> phases;
  for (std::size_t i = 0; i < names_.size(); ++i)
    add_phase_time(phases, names_[i], events_[i + 1].ms_since(events_[i]));
  return phases;
}

}  // namespace proofmill::gpu
