#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

#include "coordinator/metrics/device_meter.hpp"
#include "coordinator/metrics/tallies.hpp"
#include "protocol/requests.hpp"

namespace proofmill {

/// A shard runs as a job of its own, named as "JOB/3:25%". Nothing unless it is one of this job's.
[[nodiscard]] std::optional<std::uint32_t> partition_of_shard(std::string_view shard, std::string_view job);

/// Listens to what passes between a coordinator's parts, for those who watch the farm. Nothing that it knows
/// bears on a decision. Safe to use from any thread.
class Monitor {
 public:
  /// One connection of a node. Only its latest is listened to.
  struct Visit {
    NodeId node{};
    std::uint64_t number = 0;
  };

  struct Host {
    std::string address;
    NodeFacts facts;
    std::vector<DeviceMeter::Reading> devices;
    std::uint64_t faults = 0;  ///< Attempts that ended by its own fault.
  };

  struct Holder {
    NodeId node{};

    // Neither is known for an attempt from before the node last joined, nor a shard's place.
    std::optional<std::uint32_t> place;
    std::optional<std::string> input;
  };

  [[nodiscard]] Visit joined(NodeId node, const std::string& address, const rpc::Join& join);
  void left(Visit visit);
  void assigned(Visit visit, const rpc::Assign& assign);
  void delivered(Visit visit, const AttemptResult& result);

  /// After each of the ledger's turns, with why it can take no job, if it cannot.
  void flushed(std::optional<std::string> fault);

  /// Drops the nodes that have left and are not among these.
  void keep_only(const std::function<bool(NodeId)>& is_enrolled);

  [[nodiscard]] Host host(NodeId node) const;

  /// Who has each of a job's partitions, or a shard of it, or has just proved it.
  [[nodiscard]] std::map<std::uint32_t, Holder> holders(JobId job, const std::string& name) const;

  /// Why the ledger can take no job now, if it cannot.
  [[nodiscard]] std::optional<std::string> ledger_fault() const;

  /// Returns the count of flushes, once it is above `seen` or the time is up.
  [[nodiscard]] std::uint64_t await_flush(std::uint64_t seen, Seconds longest, const std::stop_token& stop);

  Tallies tallies;

 private:
  struct Attempt {
    PartitionId partition;
    Holder holder;
    std::string circuit;
    std::string shard;  ///< Its name, if it is one.
  };

  struct Node {
    std::uint64_t visit = 0;  ///< Zero once it has left.
    Host host;
    std::vector<DeviceMeter> meters;
    std::map<AttemptId, Attempt> attempts;
  };

  [[nodiscard]] Node* find(Visit visit);

  mutable std::mutex mutex_;
  std::map<NodeId, Node> nodes_;
  std::deque<std::pair<TimePoint, Attempt>> proved_;  ///< Lately, so they may still be with the verifiers.
  std::uint64_t visits_ = 0;

  mutable std::mutex flush_mutex_;
  std::condition_variable_any flush_bell_;
  std::uint64_t flushes_ = 0;
  TimePoint last_flush_ = steady_now();
  std::optional<std::string> fault_;
};

}  // namespace proofmill
