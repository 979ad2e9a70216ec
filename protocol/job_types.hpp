#pragma once

// Circuits and jobs, as they travel and as the journal keeps them.

#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "proofs/groth16/generated/recipe.hpp"
#include "protocol/blob.hpp"
#include "protocol/work.hpp"

namespace proofmill {

inline constexpr std::size_t max_job_inputs = 100'000;
inline constexpr std::size_t max_name_bytes = 128;
inline constexpr std::size_t max_input_name_bytes = 256;
inline constexpr std::size_t max_cause_bytes = 2'000;

/// Throws unless the text can name a node, a circuit or a job. `what` is one of those words.
void check_name(std::string_view what, std::string_view name);

/// It has either a key, or a recipe and a verifying key.
struct CircuitSpec {
  std::string name;
  groth16::Shape shape{};
  std::optional<BlobRef> key;      ///< A zkey.
  std::optional<BlobRef> program;  ///< A circuit.wasm.

  std::optional<groth16::Recipe> recipe;
  std::optional<BlobRef> verifying_key;  ///< In snarkjs's JSON.
  Seconds busy{};                        ///< CPU time that each of a recipe's syntheses spends besides.

  [[nodiscard]] std::uint64_t key_bytes() const;
};

/// One partition's input. Many share a blob, each as a range of it.
struct Input {
  enum class Kind : std::uint8_t {
    packed,      ///< The public signals, 32 bytes each, and then a packed witness.
    json,        ///< For the circuit's witness program.
    seed,        ///< For a recipe. It has no range.
    unreadable,  ///< The client could not read it, so its partition fails at once.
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

  [[nodiscard]] bool has_range() const { return kind == Kind::packed || kind == Kind::json; }
};

struct Submission {
  std::string job;
  std::string circuit;
  Priority priority = Priority::normal;
  Seconds deadline{};  ///< From its acceptance; zero for none.
  std::vector<BlobRef> blobs;
  std::vector<Input> inputs;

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
};

}  // namespace proofmill
