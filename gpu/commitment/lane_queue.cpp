#include "gpu/commitment/lane_queue.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace proofmill::gpu {
namespace {

bool is_pinned(const void* memory) {
  cudaPointerAttributes attributes{};
  PM_CUDA(cudaPointerGetAttributes(&attributes, memory));
  return attributes.type == cudaMemoryTypeHost;
}

}  // namespace

LaneQueue::LaneQueue(Card& card, const BufferNeeds& needs) : card_(&card), lease_(card, needs, false) {
  lease_.lane().clock.reset();
}

// After an error, an upload may still be reading the caller's memory.
LaneQueue::~LaneQueue() { cudaStreamSynchronize(stream().get()); }

void LaneQueue::launch(const void* kernel, commitment::card::Grid grid, void** arguments) {
  constexpr unsigned default_shared_bytes = 48 << 10;
  if (grid.shared_bytes > default_shared_bytes) {
    PM_CUDA(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 static_cast<int>(grid.shared_bytes)));
  }
  PM_CUDA(cudaLaunchKernel(kernel, static_cast<unsigned>(grid.blocks), commitment::card::block_threads,
                           arguments, grid.shared_bytes, stream().get()));
}

void LaneQueue::clear(void* memory, std::size_t bytes) {
  if (bytes > 0) PM_CUDA(cudaMemsetAsync(memory, 0, bytes, stream().get()));
}

// CUDA copies ordinary memory on one thread, at about 5 GB/s. So all threads copy it to pinned memory first.
void LaneQueue::upload(void* to, std::span<const std::byte> bytes) {
  constexpr std::size_t thread_bytes = 256 << 10;
  if (bytes.size() <= thread_bytes || is_pinned(bytes.data())) {
    start_copy_to_card(to, bytes, stream());
    return;
  }
  std::byte* const pinned = lease_.lane().results.get();
  for (std::size_t done = 0; done < bytes.size(); done += pinned_bytes) {
    const auto piece = bytes.subspan(done, std::min(pinned_bytes, bytes.size() - done));
    parallel_ranges(piece.size(), thread_bytes, [&](std::size_t begin, std::size_t end) {
      std::copy_n(&piece[begin], end - begin, pinned + begin);
    });
    start_copy_to_card(static_cast<std::byte*>(to) + done, {pinned, piece.size()}, stream());
    stream().wait();
  }
}

void LaneQueue::download(std::span<std::byte> to, const void* from) {
  if (to.size() > pinned_bytes && is_pinned(to.data())) {
    PM_CUDA(cudaMemcpyAsync(to.data(), from, to.size(), cudaMemcpyDeviceToHost, stream().get()));
    stream().wait();
    return;
  }
  std::byte* const pinned = lease_.lane().results.get();
  for (std::size_t done = 0; done < to.size(); done += pinned_bytes) {
    const std::size_t bytes = std::min(pinned_bytes, to.size() - done);
    PM_CUDA(cudaMemcpyAsync(pinned, static_cast<const std::byte*>(from) + done, bytes, cudaMemcpyDeviceToHost,
                            stream().get()));
    stream().wait();
    std::copy_n(pinned, bytes, to.data() + done);
  }
}

Arena LaneQueue::input_memory() {
  const DeviceMemory& memory = lease_.lane().witness;
  return {memory.data(), memory.size()};
}

Arena LaneQueue::take_workspace() {
  if (!turn_) {
    begin("waiting");
    lease_.take_turn();
    turn_.emplace(lease_.workspace(), lease_.lane().streams);
  }
  return turn_->arena();
}

CardUse LaneQueue::finish(const std::string& first_kernel_phase) {
  // A tree of one leaf is proved without a batch.
  if (!turn_) {
    const TimePoint now = steady_now();
    return {{}, {now, now, now, 0}};
  }
  Lane& lane = lease_.lane();
  lane.streams.last_sum.record(stream());
  lane.clock.end();
  // The stream is idle, so this returns sooner than a wait for an event, which puts the thread to sleep.
  stream().wait();
  turn_.reset();
  lease_.pass_turn();
  std::vector<PhaseTime> phases = lane.clock.finish();
  return {std::move(phases), lane.clock.times(first_kernel_phase, card_->host_clock())};
}

}  // namespace proofmill::gpu
