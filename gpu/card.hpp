#pragma once

#include <array>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <vector>

#include "gpu/arena.hpp"
#include "gpu/runtime.hpp"
#include "gpu/tuning.hpp"
#include "proofs/engine.hpp"

namespace proofmill::gpu {

/// Times the phases of a stream's work with events.
class PhaseClock {
 public:
  void start(const Stream& stream);

  /// Ends a phase, and starts the next.
  void mark(std::string name, const Stream& stream);

  /// Waits for the last mark.
  [[nodiscard]] std::vector<PhaseTime> finish() const;

 private:
  std::array<Event, 12> events_;
  std::vector<std::string> names_;
};

/// A stream with the buffers of one proof under way.
struct Lane {
  static constexpr std::size_t results_bytes = std::size_t{1} << 20;

  Stream stream;
  PhaseClock clock;
  DeviceMemory witness;
  std::shared_ptr<std::byte> results = allocate_pinned(results_bytes);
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
  Card(unsigned index, const Tuning& tuning) : index_(index), size_(current_card_size()), tuning_(tuning) {}

  [[nodiscard]] const CardSize& size() const { return size_; }
  [[nodiscard]] const Tuning& tuning() const { return tuning_; }
  [[nodiscard]] Lane& lane(unsigned index) { return lanes_.at(index); }

  /// Makes the card current on this thread, and keeps out loading (for a proof) or everything (for loading).
  [[nodiscard]] std::shared_lock<std::shared_mutex> enter_to_prove();
  [[nodiscard]] std::unique_lock<std::shared_mutex> enter_to_load();

  struct Needs {
    std::size_t witness_bytes;
    std::size_t least_workspace_bytes;
    std::size_t best_workspace_bytes;
  };

  /// Grows the lanes' buffers and the workspace as far toward `needs` as the card allows.
  void reserve(const Needs& needs);

  /// What the lanes and the shared workspace hold already.
  [[nodiscard]] std::size_t reserved_bytes() const {
    return lane_count * lanes_[0].witness.size() + workspaces_[0].memory.size();
  }

  /// A small proof cannot fill the card, so each lane has a workspace of its own for those, and they overlap.
  [[nodiscard]] Workspace& workspace(unsigned lane, const Needs& needs);

 private:
  unsigned index_;
  CardSize size_;
  Tuning tuning_;
  std::shared_mutex mutex_;
  std::array<Lane, lane_count> lanes_;
  std::array<Workspace, lane_count> workspaces_;
};

}  // namespace proofmill::gpu
