#include "gpu/card.hpp"

#include <algorithm>

namespace proofmill::gpu {
namespace {

// The driver takes memory of its own when it first runs a kernel.
constexpr std::size_t driver_reserve_bytes = std::size_t{768} << 20;

void grow(DeviceMemory& memory, std::size_t bytes) {
  const std::size_t before = memory.size();
  if (bytes <= before) return;
  memory = {};
  try {
    memory = DeviceMemory(bytes);
  } catch (...) {
    memory = DeviceMemory(before);  // Keys that are loaded already count on it.
    throw;
  }
}

}  // namespace

void PhaseClock::start(const Stream& stream) {
  names_.clear();
  events_[0].record(stream);
}

void PhaseClock::mark(std::string name, const Stream& stream) {
  names_.push_back(std::move(name));
  events_.at(names_.size()).record(stream);
}

std::vector<PhaseTime> PhaseClock::finish() const {
  events_[names_.size()].wait();
  std::vector<PhaseTime> phases;
  for (std::size_t i = 0; i < names_.size(); ++i)
    phases.push_back({names_[i], events_[i + 1].ms_since(events_[i])});
  return phases;
}

Workspace::Turn::Turn(Workspace& workspace, const Stream& stream)
    : lock_(workspace.mutex_), workspace_(&workspace), stream_(&stream) {
  workspace.released_.hold(stream);
}

Workspace::Turn::~Turn() { workspace_->released_.record_or_ignore(*stream_); }

std::shared_lock<std::shared_mutex> Card::enter_to_prove() {
  PM_CUDA(cudaSetDevice(static_cast<int>(index_)));
  return std::shared_lock(mutex_);
}

std::unique_lock<std::shared_mutex> Card::enter_to_load() {
  PM_CUDA(cudaSetDevice(static_cast<int>(index_)));
  return std::unique_lock(mutex_);
}

void Card::reserve(const Needs& needs) {
  for (Lane& lane : lanes_) grow(lane.witness, needs.witness_bytes);
  DeviceMemory& shared = workspaces_[0].memory;
  const std::size_t room =
      std::max(free_card_bytes() + shared.size(), driver_reserve_bytes) - driver_reserve_bytes;
  grow(shared, std::max(needs.least_workspace_bytes, std::min(needs.best_workspace_bytes, room)));

  const bool small = needs.best_workspace_bytes <= std::min(size_.memory_bytes / 32, free_card_bytes() / 4);
  for (unsigned lane = 1; small && lane < lane_count; ++lane)
    grow(workspaces_[lane].memory, needs.best_workspace_bytes);
}

Workspace& Card::workspace(unsigned lane, const Needs& needs) {
  return workspaces_[workspaces_[lane].memory.size() >= needs.best_workspace_bytes ? lane : 0];
}

}  // namespace proofmill::gpu
