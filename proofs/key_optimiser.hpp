#pragma once

// A key's optimised form gives the same proofs as its ordinary form, sooner, but takes long to make. A node
// makes it in the background, stores it beside the prepared form, and then proves with it.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>

#include "proofs/host_key.hpp"

namespace proofmill {

class PreparedReader;

/// What a node provides while a key is being optimised. Call it only on the thread of KeyOptimiser::optimise.
class OptimisationContext {
 public:
  using Read = std::function<void(PreparedReader&)>;
  using Write = std::function<void(PreparedWriter&)>;

  virtual ~OptimisationContext() = default;

  /// Call it often, with the share of the work that is done. It waits while the node has critical work, and
  /// throws once the optimisation is to stop.
  virtual void step(double share) = 0;

  /// For the parts of the work that cannot call `step`.
  [[nodiscard]] virtual std::stop_token stop() const = 0;

  /// Passes `read` the prepared file of the ordinary form. Returns false if it is missing or damaged.
  [[nodiscard]] virtual bool read_ordinary(const Read& read) = 0;

  /// A checkpoint is the state from which an interrupted optimisation resumes. Each replaces the one before.
  /// If the disk has no space for it, the work goes on without it.
  virtual void write_checkpoint(std::uint64_t bytes, const Write& write) = 0;

  /// Returns false if there is no checkpoint, or if `read` throws, in which case the file is deleted.
  [[nodiscard]] virtual bool read_checkpoint(const Read& read) = 0;
  virtual void delete_checkpoint() = 0;
};

/// Makes and reads one key's optimised form. Safe to use from any thread.
class KeyOptimiser {
 public:
  virtual ~KeyOptimiser() = default;

  /// How many proofs with the optimised form save the time that making it takes. A node makes it unasked
  /// after that many, and so loses at most twice what it would if it knew its future jobs. Nothing means that
  /// only an operator's order makes it.
  [[nodiscard]] virtual std::optional<std::uint64_t> proofs_to_repay() const = 0;

  /// Whether a proof counts towards `proofs_to_repay`, given the size of its packed witness.
  [[nodiscard]] virtual bool gains_on(std::uint64_t /*witness_bytes*/) const { return true; }

  /// The peak host memory of `optimise`, including its result.
  [[nodiscard]] virtual std::uint64_t peak_bytes() const = 0;

  /// Reads a copy of the key, converts it with the help of `engine`, and checks the result against the
  /// ordinary form. The result's `write_prepared` writes what CircuitSource::read_optimised reads.
  [[nodiscard]] virtual std::shared_ptr<const HostKey> optimise(const Engine& engine,
                                                                OptimisationContext& context) const = 0;
};

}  // namespace proofmill
