#pragma once

#include "coordinator/job.hpp"
#include "proofs/outcome.hpp"

namespace proofmill::sharding {

/// What one node made of one piece.
struct Answer {
  NodeId node{};
  AttemptId attempt{};
  Bytes result;
  PublicSignals signals;
  Digest input{};
  bool accused = false;
};

/// The first that another node agrees with, if any.
[[nodiscard]] std::optional<std::size_t> find_confirmed(std::span<const Answer> answers);

/// The search, among a proof's partial sums, for one of each shard that add up to a valid proof. A partial
/// sum cannot be checked alone, so this is what tells the right ones from the wrong.
struct Tally {
  /// It may take some seconds, and does not throw.
  void run();

  std::shared_ptr<const OpenJob> job;
  PartitionId partition;
  std::uint64_t ticket = 0;
  CurveId curve{};
  std::optional<Answer> synthesis;
  std::vector<std::vector<Answer>> shards;  ///< Each one's answers, oldest first.

  // What it found.
  std::optional<Verified> verified;
  std::vector<std::size_t> chosen;  ///< For each shard, the answer that went into the proof.
  std::string fault;                ///< Why the latest answers give no proof.
  bool postponed = false;           ///< The request could not be read this time.
};

}  // namespace proofmill::sharding
