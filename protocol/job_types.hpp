#pragma once

// Circuits and jobs, as they travel and as the journal keeps them.

#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "proofs/groth16/generated/recipe.hpp"
#include "proofs/groth16/share.hpp"
#include "proofs/system.hpp"
#include "protocol/blob.hpp"
#include "protocol/work.hpp"

namespace proofmill {

inline constexpr std::size_t max_job_inputs = 100'000;
inline constexpr std::size_t max_name_bytes = 128;
inline constexpr std::size_t max_input_name_bytes = 256;
inline constexpr std::size_t max_cause_bytes = 2'000;
inline constexpr std::size_t max_detail_bytes = 4 << 20;
inline constexpr std::size_t max_proof_bytes = 16 << 20;
inline constexpr std::uint32_t max_shards = 64;
inline constexpr std::size_t max_job_relatives = 1'000;

/// Throws unless the text can name a node, a circuit or a job. `what` is one of those words.
void check_name(std::string_view what, std::string_view name);

/// What a node does towards one sharded proof.
struct ShardTask {
  enum class Kind : std::uint8_t {
    sum,         ///< Its result is a groth16::PartialSum.
    synthesise,  ///< It needs no key. It uploads a packed input, and its result is a SharedWitness.
  };

  Kind kind{};
  groth16::Share share;
  std::uint32_t device = 0;

  friend auto operator<=>(const ShardTask&, const ShardTask&) = default;
};

/// It has one of: a key; a recipe and a verifying key; the name of a built-in circuit.
struct CircuitSpec {
  std::string name;
  groth16::Shape shape{};
  std::optional<BlobRef> key;      ///< A zkey, or a layered circuit.
  std::optional<BlobRef> program;  ///< A circuit.wasm.

  std::optional<groth16::Recipe> recipe;
  std::optional<BlobRef> verifying_key;  ///< In snarkjs's JSON.
  Seconds busy{};                        ///< CPU time that each of a recipe's syntheses spends besides.

  std::string builtin;

  // The coordinator fills in these and the shape, whatever a client says.
  System system = System::groth16;
  std::uint64_t key_bytes = 0;  ///< About what a node must load.
  std::uint64_t work = 0;       ///< A guess at a partition's work, in rows of Groth16 that take as long.
  Bytes detail;                 ///< For the system's own use on nodes.
  std::optional<ShardTask> shard;
  bool forgeable = false;  ///< Whether anyone can forge proofs for its key. The coordinator fills it in.
  bool allow_forgeable = false;  ///< The client's leave to add such a key. It is not stored.
};

/// One partition's input. Many share a blob, each as a range of it.
struct Input {
  enum class Kind : std::uint8_t {
    packed,      ///< The public signals, 32 bytes each, and then a packed witness.
    json,        ///< For the circuit's witness program.
    seed,        ///< For a recipe. It has no range.
    unreadable,  ///< The client could not read it, so its partition fails at once.
    raw,  ///< What the circuit's system reads: from a client a whole request, and then each part of it.
  };

  Kind kind{};
  std::uint32_t place = 0;  ///< The folder for its result. A retry keeps the first job's.
  std::uint32_t blob = 0;   ///< Among the submission's.
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::uint64_t seed = 0;
  Digest digest{};  ///< Of the range.
  std::string name;
  std::string fault;  ///< Why it is unreadable.
  Bytes detail;       ///< What the system found in splitting the request.

  [[nodiscard]] bool has_range() const {
    return kind == Kind::packed || kind == Kind::json || kind == Kind::raw;
  }
};

struct Submission {
  std::string job;
  std::string circuit;
  Priority priority = Priority::normal;
  Seconds deadline{};  ///< From its acceptance; zero for none.
  std::vector<BlobRef> blobs;
  std::vector<Input> inputs;
  std::uint32_t shards = 0;  ///< For each proof; 0 leaves it to the coordinator.
  std::string owner;         ///< The token that submitted it, if one did.
  Bytes closing;             ///< What the system needs to join the results. The coordinator fills it in.

  /// The same for two submissions that ask for the same proofs in the same places.
  [[nodiscard]] Digest content() const;
};

enum class JobState : std::uint8_t { open, done, failed, cancelled };

/// How one partition ended.
struct PartitionResult {
  std::uint32_t place = 0;
  std::string name;
  std::string node;  ///< The one that proved it.
  Bytes proof;
  PublicSignals signals;
  std::optional<Error> error;
};

struct JobNews {
  JobState state{};
  CurveId curve{};
  std::uint32_t partitions = 0;
  std::uint32_t done = 0;
  std::uint32_t failed = 0;
  std::string cause;  ///< Why it ended with partitions left.
  std::vector<PartitionResult> results;
  System system = System::groth16;  ///< With any other, the results have no proofs: the job has one Output.

  /// Stands for the job's inputs and its key. A restored coordinator may give a job's id to another request.
  std::string request_hash;

  /// The jobs that are linked to this one by retries, and have proofs under the same key. Only a Watch that
  /// is `at_once` gets them.
  std::vector<std::string> relatives;
};

/// What a job's joined results are written as.
struct Output {
  struct File {
    std::string name;  ///< Of letters and a dot.
    Bytes bytes;
  };

  std::vector<File> files;
  std::string request_hash;  ///< As in JobNews. The ledger fills it in.
};

}  // namespace proofmill
