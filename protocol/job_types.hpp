#pragma once

// Circuits and jobs, as they are sent in messages and stored in the journal.

#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "proofs/circuit_shape.hpp"
#include "proofs/share.hpp"
#include "protocol/blob.hpp"
#include "protocol/system_id.hpp"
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

/// One node's part in a proof that is split over several devices.
struct ShardTask {
  enum class Kind : std::uint8_t {
    sum,         ///< Prove with a slice of the key. The result is a partial sum.
    synthesise,  ///< Make the witness, which needs no key, and upload it. The result is a SharedWitness.
  };

  Kind kind{};
  Share share;
  std::uint32_t device = 0;  ///< Which of the node's devices holds the slice.

  /// Whether a node that has the key's optimised form may take the slice from that.
  bool may_optimise = false;

  friend auto operator<=>(const ShardTask&, const ShardTask&) = default;
};

/// A circuit of the farm. It has exactly one of: a `key`; a `recipe` and a `verifying_key`; a `builtin` name.
struct CircuitSpec {
  std::string name;
  CircuitShape shape;              ///< The coordinator fills it in.
  std::optional<BlobRef> key;      ///< The proving key, or the circuit itself for a system that has no keys.
  std::optional<BlobRef> program;  ///< The witness program, which turns a `json` input into a witness.

  std::optional<CircuitRecipe> recipe;
  std::optional<BlobRef> verifying_key;
  Seconds busy{};  ///< For benchmarks: extra CPU time that each of a recipe's syntheses spends.

  std::string builtin;

  // The coordinator fills in the next six, whatever a client says.
  SystemId system{};
  std::uint64_t key_bytes = 0;  ///< About what a node must load.
  /// A guess at a partition's time, as the size of an R1CS that takes as long to prove.
  std::uint64_t work = 0;
  Bytes detail;                    ///< Whatever the system's coordinator side has to tell its worker side.
  std::optional<ShardTask> shard;  ///< Set only in the assignment of one task of a sharded proof.
  bool forgeable = false;          ///< Whether anyone can forge proofs for its key.

  /// The client asks to add the key even if it is forgeable. It is not stored.
  bool allow_forgeable = false;
};

/// One partition's input. Many inputs can share a blob, each as a range of it.
struct Input {
  enum class Kind : std::uint8_t {
    packed,      ///< The public signals, 32 bytes each, and then a packed witness.
    json,        ///< For the circuit's witness program.
    seed,        ///< For a recipe. It has no range.
    unreadable,  ///< The client could not read it, so its partition fails at once.
    raw,         ///< Bytes that only the circuit's proof system understands: a request, or one part of it.
  };

  Kind kind{};
  std::uint32_t place = 0;  ///< The number of its result's folder. A retry keeps the first job's.
  std::uint32_t blob = 0;   ///< An index into the submission's blobs.
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::uint64_t seed = 0;
  Digest digest{};  ///< Of the bytes in the range.
  std::string name;
  std::string fault;  ///< Why it is unreadable.
  Bytes detail;       ///< What the proof system noted about this part when it split the request.

  [[nodiscard]] bool has_range() const {
    return kind == Kind::packed || kind == Kind::json || kind == Kind::raw;
  }
};

struct Submission {
  std::string job;
  std::string circuit;  ///< NAME, or NAME@HASH for one version of it.
  Priority priority = Priority::normal;
  Seconds deadline{};  ///< Counted from the job's acceptance; zero for none.
  std::vector<BlobRef> blobs;
  std::vector<Input> inputs;
  std::uint32_t shards = 0;  ///< How many each proof has; 0 lets the coordinator choose.
  std::string owner;         ///< The name of the token or client that submitted it.
  Bytes closing;             ///< What the system needs to join the results. The coordinator fills it in.
  double weight = 1;         ///< From its submitter's Grant. The coordinator fills it in.

  /// A hash that is the same for two submissions that ask for the same proofs in the same places.
  /// `circuit_name` is `circuit` without any @HASH.
  [[nodiscard]] Digest content(std::string_view circuit_name) const;
};

enum class JobState : std::uint8_t { open, done, failed, cancelled };

/// How one partition ended.
struct PartitionResult {
  std::uint32_t place = 0;  ///< That of its input.
  std::string name;         ///< That of its input.
  std::string node;         ///< The node that proved it.
  Bytes proof;
  PublicSignals signals;
  std::optional<Error> error;
};

/// A job's state and a page of its results, for a client that watches it.
struct JobUpdate {
  JobState state{};
  CurveId curve{};
  std::uint32_t partitions = 0;
  std::uint32_t done = 0;
  std::uint32_t failed = 0;
  std::string cause;  ///< Why the job ended with partitions left.

  /// If the system joins its results, these hold no proofs, and the client asks for the job's Output.
  std::vector<PartitionResult> results;
  SystemId system{};

  /// A hash of the job's inputs and its key. It lets a client notice that a coordinator which was restored
  /// from a backup has given the job's id to another request.
  std::string request_hash;

  /// The jobs that are linked to this one by retries, and have proofs under the same key. Only a Watch that
  /// is `at_once` gets them.
  std::vector<std::string> relatives;
};

/// The files that a job's results are joined into.
struct Output {
  struct File {
    std::string name;  ///< A plain file name, with no folder.
    Bytes bytes;
  };

  std::vector<File> files;
  std::string request_hash;  ///< As in JobUpdate. The ledger fills it in.
};

}  // namespace proofmill
