#pragma once

// Checks a submission and splits it into partitions, before its job is accepted.

#include "coordinator/ledger/farm_job.hpp"
#include "coordinator/ledger/node_registry.hpp"

namespace proofmill {

/// Throws if the submission is malformed, or if its circuit's files are damaged. The circuit's proof system
/// makes its own checks later, when it splits the submission.
void check_submission(const Submission& submission, const FarmCircuit& circuit,
                      const SystemCatalogue& systems);

[[nodiscard]] FarmCapacity capacity_for(const FarmCircuit& circuit,
                                        const std::map<NodeId, NodeConnection>& connections);

[[nodiscard]] std::vector<BlobHold> hold_blobs(const Submission& submission, BlobStore& store);

/// Replaces the submission's inputs with its partitions, and returns their blobs. It is slow for a system
/// that joins results.
[[nodiscard]] std::vector<BlobHold> split_submission(Submission& submission, std::vector<BlobHold> blobs,
                                                     const FarmCircuit& circuit, const FarmCapacity& capacity,
                                                     BlobStore& store);

/// Drops the blobs that no input uses, so that a retry keeps no more secrets than it needs.
void drop_unused_blobs(Submission& submission);

/// Whether an earlier release stored the submission in a form that cannot be proved as it stands: for another
/// proof system, or with partitions whose results this release does not join.
[[nodiscard]] bool needs_conversion(SystemId stored_system, const Submission& submission,
                                    const FarmCircuit& circuit);

/// Rewrites a submission that `needs_conversion`, and returns its new blobs.
[[nodiscard]] std::vector<BlobHold> convert_submission(Submission& submission, const FarmCircuit& circuit,
                                                       BlobStore& store);

}  // namespace proofmill
