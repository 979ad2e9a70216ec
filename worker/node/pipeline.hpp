#pragma once

#include <map>
#include <memory>
#include <vector>

#include "protocol/pace_keeper.hpp"
#include "worker/memory/buffer_pool.hpp"
#include "worker/node/attempt.hpp"
#include "worker/node/stages.hpp"

namespace proofmill {

/// The attempts in flight: in synthesis, in the queue or on a device. Each has its key loaded and its memory
/// reserved, so each will end whatever else waits.
class Pipeline {
 public:
  Pipeline(NodeContext& context, BufferPool& pool, PaceKeeper& keeper);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  /// `buffer` may be none, and is no larger than the attempt reserves.
  void start(Attempt attempt, PoolBuffer buffer, TimePoint now);

  /// Gives the devices as much of the queue as they take, by priority and then by age.
  void feed_devices(TimePoint now);

  /// Returns one attempt, or all of them.
  void withdraw(std::optional<AttemptId> id, TimePoint now);

  [[nodiscard]] bool empty() const { return flights_.empty(); }
  [[nodiscard]] std::uint64_t bytes() const;

  struct Totals {
    std::uint64_t proofs = 0, upload_bytes = 0;
    double kernel_ms = 0, upload_ms = 0;
  };
  [[nodiscard]] const Totals& totals() const { return totals_; }

 private:
  enum class Stage : std::uint8_t { synthesis, queue, device };

  struct Flight {
    Attempt attempt;
    std::shared_ptr<Cargo> cargo;
    std::uint64_t bytes;
    Stage stage = Stage::synthesis;
    Disturbances::Mark mark;  ///< None makes its stage a warm-up.
  };

  struct Device {
    unsigned concurrency;
    std::optional<unsigned> numa_node;
    unsigned proving = 0;
  };

  void synthesised(Flight& flight, TimePoint now);
  [[nodiscard]] std::optional<unsigned> choose_device(const Flight& flight) const;
  void start_proof(Flight& flight, unsigned device, TimePoint now);
  void proved(Flight& flight, TimePoint now);
  void land(Flight& flight, TimePoint now);

  NodeContext* context_;
  BufferPool* pool_;
  PaceKeeper* keeper_;
  std::vector<Device> devices_;
  std::map<std::uint64_t, Flight> flights_;  ///< By ticket.
  Totals totals_;
};

}  // namespace proofmill
