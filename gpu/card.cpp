#include "gpu/card.hpp"

#include <algorithm>
#include <exception>

namespace proofmill::gpu {
namespace {

// The driver's context, which a cap must cover, and what it takes when it first runs a kernel, which includes
// the rounding of every allocation.
constexpr std::size_t context_bytes = std::size_t{640} << 20;
constexpr std::size_t driver_reserve_bytes = std::size_t{512} << 20;

std::size_t minus(std::size_t a, std::size_t b) { return a - std::min(a, b); }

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

Workspace::Turn::Turn(Workspace& workspace, const Streams& streams)
    : lock_(workspace.mutex_), workspace_(&workspace), streams_(&streams) {
  workspace.released_.hold(streams.main);
}

Workspace::Turn::~Turn() {
  // An error may have left side streams at work here that the main one does not wait for.
  if (std::uncaught_exceptions() > 0) streams_->drain();
  workspace_->released_.record_or_ignore(streams_->main);
}

Card::Card(unsigned index, const Tuning& tuning)
    : index_(index), size_(current_card_size()), tuning_(tuning) {
  size_.memory_bytes = std::min(size_.memory_bytes, tuning.memory_bytes.value_or(size_.memory_bytes));
}

Card::Lease::Lease(Card& card, const BufferNeeds& needs) : card_(&card), entered_(card.mutex_) {
  PM_CUDA(cudaSetDevice(static_cast<int>(card.index_)));
  std::unique_lock lock(card.lease_mutex_);
  card.lane_freed_.wait(lock, [&] {
    index_ = static_cast<unsigned>(std::ranges::find(card.leased_, false) - card.leased_.begin());
    return index_ < lane_count;
  });
  card.leased_[index_] = true;
  // A small proof cannot fill the card, so each lane has a workspace of its own for those, and they overlap.
  workspace_ =
      &card.workspaces_[card.workspaces_[index_].memory.size() >= needs.workspace_bytes ? index_ : 0];
}

Card::Lease::~Lease() {
  const std::scoped_lock lock(card_->lease_mutex_);
  card_->leased_[index_] = false;
  card_->lane_freed_.notify_one();
}

std::unique_lock<std::shared_mutex> Card::enter_to_load() {
  PM_CUDA(cudaSetDevice(static_cast<int>(index_)));
  return std::unique_lock(mutex_);
}

CardRoom Card::room(std::size_t taken_bytes) const {
  const std::size_t held = context_bytes + allocated_card_bytes();
  return {size_,
          lane_count,
          std::min(size_.memory_bytes, free_card_bytes() + held),
          held + driver_reserve_bytes + taken_bytes,
          {lanes_[0].witness.size(), workspaces_[0].memory.size()}};
}

void Card::reserve(const BufferNeeds& needs, std::size_t results_bytes) {
  for (Lane& lane : lanes_) {
    grow(lane.witness, needs.witness_bytes);
    if (results_bytes > results_bytes_) lane.results = allocate_pinned(results_bytes);
  }
  results_bytes_ = std::max(results_bytes_, results_bytes);
  grow(workspaces_[0].memory, needs.workspace_bytes);
  const CardRoom left = room(0);
  if (needs.workspace_bytes >
      std::min(size_.memory_bytes / 32, minus(left.offered_bytes, left.overhead_bytes) / 4))
    return;
  for (Workspace& workspace : workspaces_) grow(workspace.memory, needs.workspace_bytes);
}

}  // namespace proofmill::gpu
