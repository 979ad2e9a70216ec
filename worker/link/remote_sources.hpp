#pragma once

#include "proofs/circuit_source.hpp"
#include "worker/link/blob_cache.hpp"

namespace proofmill {

/// Turns what a coordinator names into the sources that a node reads. It must outlive them. Safe to use from
/// any thread.
class RemoteSources {
 public:
  RemoteSources(const LinkOptions& options, const Enrolment& enrolment)
      : options_(options), line_(enrolment), cache_(options, line_) {}

  [[nodiscard]] std::shared_ptr<const CircuitSource> circuit(CircuitId id, const CircuitSpec& spec);
  [[nodiscard]] std::shared_ptr<const WitnessSource> input(const rpc::Assign& assignment);

  void forget(CircuitId id);

  /// Stops the transfers that no attempt can stop.
  void close() { closing_.request_stop(); }

  [[nodiscard]] std::uint64_t transferred_bytes() const { return line_.transferred_bytes(); }
  [[nodiscard]] std::uint64_t checked_bytes() const { return cache_.checked_bytes(); }

 private:
  class Key;
  class Program;
  class JsonInput;
  class PackedInput;

  struct Entry {
    std::shared_ptr<const CircuitSource> key;
    std::shared_ptr<Program> program;
  };

  [[nodiscard]] Entry entry(CircuitId id, const CircuitSpec& spec);

  /// Passes on an input's bytes in order, and throws afterwards if they are not those that were submitted.
  void read_input(const rpc::Assign& assignment, const std::stop_token& stop,
                  const std::function<void(std::uint64_t offset, const Bytes&)>& take);

  const LinkOptions& options_;
  BulkLine line_;
  BlobCache cache_;
  std::stop_source closing_;
  std::mutex mutex_;
  std::map<CircuitId, Entry> circuits_;
};

}  // namespace proofmill
