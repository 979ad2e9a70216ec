#pragma once

// What the coordinator asks of a proof system: to open a circuit, split a request into partitions, verify
// each partition's proof, and join the proofs. systems/NAME/coordinator_side.cpp implements it.
//
// Every call may be slow and may come from any thread. An Error that it throws goes to the client.

#include <map>

#include "coordinator/blobs/blob_store.hpp"
#include "coordinator/jobs/job.hpp"
#include "protocol/circuit_format.hpp"
#include "protocol/job_types.hpp"
#include "protocol/system_catalogue.hpp"

namespace proofmill {

/// The size of the nodes that take a circuit. Each number is zero if no such node has joined.
struct FarmCapacity {
  std::uint64_t host_bytes = 0;  ///< The smallest memory budget among them.
  std::uint64_t card_bytes = 0;  ///< The smallest card among them; zero if none has a card.
  unsigned devices = 0;          ///< How many devices they have in all.
};

/// A job's inputs, each a range of one of the blobs.
struct Split {
  std::vector<Input> inputs;
  std::vector<BlobHold> blobs;

  /// Kept with the job, and passed to `ProofSystem::join`. It is stored for longer than the inputs are, so it
  /// must hold no secret.
  Bytes closing;
};

/// A circuit whose files have been read.
class OpenCircuit {
 public:
  virtual ~OpenCircuit() = default;

  /// Turns a client's request into partitions, before the job is accepted. The inputs' ranges lie inside
  /// their blobs. Nothing else has been checked, and each input's `detail` is whatever the client sent. New
  /// blobs go in `store`.
  [[nodiscard]] virtual Split split(Split request, const FarmCapacity& capacity, BlobStore& store) const = 0;

  /// Whether an earlier release stored a job that has this `closing`, with results that this one cannot join.
  [[nodiscard]] virtual bool is_outdated(std::span<const std::byte> /*closing*/) const { return false; }

  /// Turns a stored job into one that starts afresh. The job is outdated, or is of a built-in circuit that an
  /// earlier release proved with another system.
  [[nodiscard]] virtual Split convert_stored(const Split& /*stored*/, BlobStore& /*store*/) const {
    throw bad_input("it was stored for another proof system");
  }

  /// What the proof of this partition must be valid for. `blob` is null for an input with no range.
  [[nodiscard]] virtual Expectation expect(const Input& input, const BlobHold& blob) const = 0;

  /// Called when the circuit is added. It reads what would otherwise be read for the first job, so that a bad
  /// file is refused at once.
  virtual void prepare() const {}

  /// Looks for damage in the circuit's key, after a proof has failed. After an `environment` error it may be
  /// called again.
  virtual void examine_key() const {}

  /// The damage that `examine_key` has found so far. It does not block.
  [[nodiscard]] virtual std::optional<Error> key_damage() const { return std::nullopt; }

  /// The text of a file with which anyone can verify the circuit's proofs, if the system has such a file.
  [[nodiscard]] virtual std::optional<std::string> verification_key_json() const { return std::nullopt; }

  std::shared_ptr<const Verifier> verifier;

  /// A hash of what the verifier was made from. After a restart it shows whether the stored key has changed.
  Digest fingerprint{};

  /// Only nodes that read this format get the circuit.
  CircuitFormat format = CircuitFormat::first;

  /// Absent if one proof cannot be split over several devices.
  std::optional<ShardModel> shard_model;
};

class ProofSystem {
 public:
  virtual ~ProofSystem() = default;

  /// Reads the circuit, and fills in the spec's `shape`, `key_bytes`, `work`, `detail` and `forgeable`.
  /// `files` are those that the circuit has, in this order: key, verifying key, witness program.
  [[nodiscard]] virtual std::shared_ptr<const OpenCircuit> open(CircuitSpec& spec,
                                                                std::span<const BlobHold> files) const = 0;

  /// Makes a job's output from all its verified results, which are in the partitions' order. The circuit may
  /// have been removed by then. A system whose traits say `joins_results` overrides it.
  [[nodiscard]] virtual Output join(std::span<const std::byte> closing,
                                    std::span<const PartitionResult> results) const;

  /// The small generated circuit with which the coordinator tests its nodes. The default system overrides it.
  [[nodiscard]] virtual CircuitRecipe test_recipe() const;
};

/// The proof systems of one coordinator.
class ProofSystems {
 public:
  void add(SystemTraits traits, std::shared_ptr<const ProofSystem> system);

  [[nodiscard]] const SystemCatalogue& catalogue() const { return catalogue_; }

  /// Throws for a system that this coordinator lacks.
  [[nodiscard]] const ProofSystem& at(SystemId id) const { return *systems_.at(catalogue_.at(id).id); }

  /// The system of a new circuit, by its key, its recipe or its built-in name. `files` are as for
  /// `ProofSystem::open`. Throws if there is none, or if it takes no witness program and the circuit has one.
  [[nodiscard]] SystemId identify(const CircuitSpec& spec, std::span<const BlobHold> files) const;

 private:
  SystemCatalogue catalogue_;
  std::map<SystemId, std::shared_ptr<const ProofSystem>> systems_;
};

}  // namespace proofmill
