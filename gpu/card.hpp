#pragma once

#include <array>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <vector>

#include "gpu/arena.hpp"
#include "gpu/groth16/layout.hpp"
#include "gpu/lane_gate.hpp"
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
    Turn(Workspace& workspace, const Streams& streams);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

    [[nodiscard]] Arena arena() const { return {workspace_->memory.data(), workspace_->memory.size()}; }

   private:
    std::scoped_lock<std::mutex> lock_;
    Workspace* workspace_;
    const Streams* streams_;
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
  /// The card must be current.
  Card(unsigned index, const Tuning& tuning);

  /// With the memory cut to the cap, if there is one.
  [[nodiscard]] const CardSize& size() const { return size_; }
  [[nodiscard]] const Tuning& tuning() const { return tuning_; }
  [[nodiscard]] unsigned lane_count() const { return tuning_.second_lane ? max_lanes : 1; }
  [[nodiscard]] HostClock& host_clock() { return host_clock_; }

  /// For a thread that is about to free the card's memory, which would otherwise start a context on card 0.
  void make_current() const noexcept { cudaSetDevice(static_cast<int>(index_)); }

  /// For loading a key.
  [[nodiscard]] const Stream& loading_stream() const { return loading_stream_; }

  /// The use of a lane, and of the workspace that goes with it. Neither is resized while there is one.
  class Lease {
   public:
    /// Waits for a free lane, and makes the card current on this thread.
    Lease(Card& card, const BufferNeeds& needs, bool urgent);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    [[nodiscard]] Lane& lane() const { return card_->lanes_[index_]; }
    [[nodiscard]] Workspace& workspace() const { return card_->workspaces_[takes_turns_ ? 0 : index_]; }

    /// Before queuing kernels: waits until those of the other lane are nearly done.
    void take_turn() const;

    /// After queuing them all: waits until they are nearly done, and lets the other lane queue its own.
    void pass_turn() const;

   private:
    Card* card_;
    std::optional<UrgentWork> urgent_;
    std::shared_lock<std::shared_mutex> entered_;
    unsigned index_;
    bool takes_turns_;
  };

  /// Makes the card current on this thread, and keeps out other loading. The shared buffers shrink to what
  /// the keys that are still loaded need. Proofs go on, except while a buffer is being resized.
  [[nodiscard]] std::unique_lock<std::mutex> enter_to_load();

  /// What a new key can have, once this much more is taken.
  [[nodiscard]] CardRoom room(std::size_t taken_bytes) const;

  /// Grows the lanes' buffers and the workspace, for as long as the result is kept.
  [[nodiscard]] std::shared_ptr<const BufferNeeds> reserve(const BufferNeeds& needs,
                                                           std::size_t results_bytes);

  /// Whether the loaded keys are left without a buffer that was reserved for them.
  [[nodiscard]] bool has_lost_buffer() const { return lost_buffer_; }

 private:
  static constexpr unsigned max_lanes = 2;

  [[nodiscard]] std::shared_lock<std::shared_mutex> enter_to_prove(bool urgent);

  /// Waits for the proofs under way, and keeps out others.
  [[nodiscard]] std::unique_lock<std::shared_mutex> enter_to_resize();
  void shrink_buffers();
  void grow(DeviceMemory& memory, std::size_t bytes);

  /// Makes a buffer afresh, of a size that loaded keys count on.
  void restore(DeviceMemory& memory, std::size_t bytes);

  unsigned index_;
  CardSize size_;
  Tuning tuning_;
  std::size_t results_bytes_ = 0;
  std::atomic<bool> lost_buffer_ = false;
  std::vector<std::weak_ptr<const BufferNeeds>> reservations_;
  std::mutex loading_;

  /// A loader holds it while it waits to resize, or overlapping proofs would keep it out for ever.
  std::mutex entrance_;
  std::atomic<int> urgent_passes_ = 0;  ///< How many more urgent proofs may pass the loader that is waiting.
  std::shared_mutex buffers_;
  Stream loading_stream_{Stream::Use::loading};
  LaneGate gate_;
  HostClock host_clock_;
  std::array<Lane, max_lanes> lanes_;
  std::array<Workspace, max_lanes> workspaces_;
};

}  // namespace proofmill::gpu
