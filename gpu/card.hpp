#pragma once

#include <array>
#include <mutex>
#include <shared_mutex>
#include "gpu/arena.hpp"
#include "gpu/groth16/layout.hpp"
#include "gpu/phase_clock.hpp"
#include "gpu/streams.hpp"

namespace proofmill::gpu {

/// The streams and buffers of one proof under way.
struct Lane {
  Streams streams;
  PhaseClock clock{streams.main};
  DeviceMemory witness;
  std::shared_ptr<std::byte> results;  ///< Pinned, for the card to write.
};

/// Memory for the vectors and MSMs of a proof. Lanes take turns in it, ordered on the card by an event, so
/// one lane uploads and the host finishes while the other's kernels run.
class Workspace {
 public:
  /// One lane's use. The host holds it only while it queues the work.
  class Turn {
   public:
    Turn(Workspace& workspace, const Stream& stream);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

    [[nodiscard]] Arena arena() const { return {workspace_->memory.data(), workspace_->memory.size()}; }

   private:
    std::scoped_lock<std::mutex> lock_;
    Workspace* workspace_;
    const Stream* stream_;
  };

  DeviceMemory memory;

 private:
  std::mutex mutex_;
  Event released_;
};

/// What the provers on one card share. All of it is reserved when a key is loaded, so a proof allocates
/// nothing.
class Card {
 public:
  static constexpr unsigned lane_count = 2;

  /// The card must be current.
  Card(unsigned index, const Tuning& tuning);

  /// With the memory cut to the cap, if there is one.
  [[nodiscard]] const CardSize& size() const { return size_; }
  [[nodiscard]] const Tuning& tuning() const { return tuning_; }
  [[nodiscard]] Lane& lane(unsigned index) { return lanes_.at(index); }

  /// Makes the card current on this thread, and keeps out loading (for a proof) or everything (for loading).
  [[nodiscard]] std::shared_lock<std::shared_mutex> enter_to_prove();
  [[nodiscard]] std::unique_lock<std::shared_mutex> enter_to_load();

  /// What a new key can have, once this much more is taken.
  [[nodiscard]] CardRoom room(std::size_t taken_bytes) const;

  /// Grows the lanes' buffers and the workspace.
  void reserve(const BufferNeeds& needs, std::size_t results_bytes);

  /// A small proof cannot fill the card, so each lane has a workspace of its own for those, and they overlap.
  [[nodiscard]] Workspace& workspace(unsigned lane, const BufferNeeds& needs);

 private:
  unsigned index_;
  CardSize size_;
  Tuning tuning_;
  std::size_t results_bytes_ = 0;
  std::shared_mutex mutex_;
  std::array<Lane, lane_count> lanes_;
  std::array<Workspace, lane_count> workspaces_;
};

}  // namespace proofmill::gpu
