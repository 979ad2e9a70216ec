#pragma once

#include "coordinator/ledger/circuit_book.hpp"

namespace proofmill {

/// Jobs, from their acceptance to their expiry. The journal decides what happens to one; memory only holds
/// the inputs of those that may still need them.
class JobBook {
 public:
  /// Reopens the jobs that were under way.
  JobBook(LedgerContext& context, const CircuitBook& circuits, const NodeBook& nodes);

  void submit(Submission submission, const rpc::Reply& reply);

  /// Makes the job `name` of the partitions of `failed` that have no proof.
  void retry(const std::string& failed, const std::string& name, const rpc::Reply& reply);
  void cancel(const std::string& name, const rpc::Reply& reply);

  void settle(Settled settled);
  void pass_deadline(JobId job);

  /// Turns the job's damaged results into failures, and then calls `then`. `reply` hears only if it cannot.
  void fail_damaged(JobId job, const rpc::Reply& reply, std::function<void()> then);

  /// Lets go of inputs and jobs whose time is up.
  void expire();

  /// The jobs that have had a result or their end written since the last call.
  [[nodiscard]] std::set<JobId> take_advanced() { return std::exchange(advanced_, {}); }

  /// How each job has ended since the last call, and how long it took.
  [[nodiscard]] std::vector<std::pair<JobState, Seconds>> take_ended() { return std::exchange(ended_, {}); }

  /// Throws if there is none.
  [[nodiscard]] JobId find(const std::string& name) const;

  [[nodiscard]] SideWork::Rank rank_of(JobId job) const;

 private:
  /// What a job was asked to prove, by which a repeat of its request is known.
  struct Request {
    Digest content{};                            ///< Of the submission before it was split.
    std::shared_ptr<const FarmCircuit> circuit;  ///< Null if it has gone: then a job of any key will do.
    std::optional<JobId> origin;                 ///< Of a retry: the job that its inputs were submitted as.
  };

  void reopen(const Rows& row);
  void give_up(JobId job, const std::string& name);
  [[nodiscard]] bool answer_repeat(const std::string& name, const Request& request,
                                   const rpc::Reply& reply) const;
  [[nodiscard]] std::shared_ptr<const FarmCircuit> circuit_for_retry(JobId failed) const;
  void require_room(std::size_t partitions) const;

  void accept(Submission submission, const Request& request, const rpc::Reply& reply);
  void start(const std::shared_ptr<const FarmJob>& job, std::vector<std::uint32_t> settled);

  // Inside a change.
  [[nodiscard]] std::optional<JobId> find_repeated(const std::string& name, const Request& request) const;
  [[nodiscard]] Journal::Then write_result(const FarmJob& job, const Settled& settled);
  [[nodiscard]] Journal::Then write_end(JobId job, JobState state, const std::optional<std::string>& cause);

  LedgerContext& context_;
  const CircuitBook& circuits_;
  const NodeBook& nodes_;
  std::map<JobId, std::shared_ptr<const FarmJob>> open_;
  std::uint64_t open_partitions_ = 0;
  std::set<JobId> advanced_;
  std::vector<std::pair<JobState, Seconds>> ended_;

  /// What a failed job's retry needs, and when the job ended.
  struct Kept {
    std::shared_ptr<const FarmCircuit> circuit;
    std::vector<BlobHold> blobs;
    double ended_uptime_ms = 0;
  };
  std::map<JobId, Kept> kept_;
};

}  // namespace proofmill
