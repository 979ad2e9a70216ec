#pragma once

#include <optional>

#include "gpu/card.hpp"
#include "gpu/card_use.hpp"
#include "gpu/commitment/queue.hpp"

namespace proofmill::gpu {

/// The use of a lane by one proof that waits for the card between its steps.
class LaneQueue final : public commitment::card::ProofQueue {
 public:
  /// Large copies pass through this much of the lane's pinned memory, a piece at a time.
  static constexpr std::size_t pinned_bytes = std::size_t{8} << 20;

  /// Waits for a free lane.
  LaneQueue(Card& card, const BufferNeeds& needs);
  LaneQueue(const LaneQueue&) = delete;
  LaneQueue& operator=(const LaneQueue&) = delete;
  ~LaneQueue() override;

  [[nodiscard]] unsigned multiprocessors() const override { return card_->size().multiprocessors; }
  void begin(const std::string& phase) override { lease_.lane().clock.begin(phase); }
  void launch(const void* kernel, commitment::card::Grid grid, void** arguments) override;
  void clear(void* memory, std::size_t bytes) override;
  void upload(void* to, std::span<const std::byte> bytes) override;
  void download(std::span<std::byte> to, const void* from) override;
  [[nodiscard]] Arena input_memory() override;
  [[nodiscard]] Arena take_workspace() override;

  /// Leaves the workspace to the next proof. The kernels' time counts from the phase of this name.
  [[nodiscard]] CardUse finish(const std::string& first_kernel_phase);

 private:
  [[nodiscard]] const Stream& stream() const { return lease_.lane().streams.main; }

  Card* card_;
  Card::Lease lease_;
  std::optional<Workspace::Turn> turn_;
};

}  // namespace proofmill::gpu
