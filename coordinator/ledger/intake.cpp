#include "coordinator/ledger/intake.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/duration_text.hpp"
#include "base/text.hpp"

namespace proofmill {
namespace {

void check_range(const Input& input, const Submission& submission) {
  const std::uint64_t blob_bytes =
      input.blob < submission.blobs.size() ? submission.blobs[input.blob].size : 0;
  if (input.blob >= submission.blobs.size() || input.size > blob_bytes ||
      input.offset > blob_bytes - input.size)
    throw bad_input(input.name + " lies outside its blob");
}

void keep_least(std::uint64_t& least, std::uint64_t bytes) {
  if (bytes > 0) least = least == 0 ? bytes : std::min(least, bytes);
}

}  // namespace

void check_submission(const Submission& submission, const FarmCircuit& circuit,
                      const SystemCatalogue& systems) {
  check_name("job", submission.job);
  if (circuit.damage) throw Error(*circuit.damage);
  for (const BlobHold& file : circuit.blobs) {
    if (const auto damage = file->find_damage()) {
      throw environment_error(fmt::format("the coordinator's file {} of the circuit {} {}", damage->path,
                                          circuit.spec.name, damage->problem),
                              "add the circuit again");
    }
  }
  if (submission.inputs.empty()) throw bad_input("a job needs at least one input");
  if (submission.deadline < Seconds{} || submission.deadline > longest_duration)
    throw bad_input("the deadline is out of range");
  if (submission.shards > max_shards)
    throw bad_input(
        fmt::format("a proof has at most {} shards, and {} were asked for", max_shards, submission.shards));
  const std::string_view system = systems.name_of(circuit.spec.system);
  if (submission.shards > 1 && !circuit.open->shard_model)
    throw bad_input(fmt::format("a proof of {} cannot be split into shards", system),
                    "ask for none: the farm still spreads a job's partitions over its devices");
  for (const Input& input : submission.inputs) {
    if (circuit.joins_results && input.kind != Input::Kind::raw)
      throw bad_input(fmt::format("{} is not a request for a circuit of {}", input.name, system));
    if (input.has_range()) check_range(input, submission);
  }
}

FarmCapacity capacity_for(const FarmCircuit& circuit, const std::map<NodeId, NodeConnection>& connections) {
  FarmCapacity capacity;
  for (const auto& [node, connection] : connections) {
    if (!connection.facts.takes(circuit.spec.name, circuit.spec.system, circuit.format())) continue;
    keep_least(capacity.host_bytes, connection.facts.memory_bytes);
    for (const DeviceFacts& device : connection.facts.devices)
      keep_least(capacity.card_bytes, device.memory_bytes);
    capacity.devices += static_cast<unsigned>(connection.facts.devices.size());
  }
  return capacity;
}

std::vector<BlobHold> hold_blobs(const Submission& submission, BlobStore& store) {
  std::vector<BlobHold> blobs(submission.blobs.size());
  std::ranges::transform(submission.blobs, blobs.begin(),
                         [&](const BlobRef& blob) { return store.find(blob.digest); });
  return blobs;
}

std::vector<BlobHold> split_submission(Submission& submission, std::vector<BlobHold> blobs,
                                       const FarmCircuit& circuit, const FarmCapacity& capacity,
                                       BlobStore& store) {
  Split split = circuit.open->split({std::move(submission.inputs), std::move(blobs)}, capacity, store);
  if (split.inputs.empty() || split.inputs.size() > max_job_inputs) {
    throw bad_input(fmt::format("the request has {}, and a job takes 1 to {}",
                                format_count(split.inputs.size(), "partition"),
                                format_count(max_job_inputs)));
  }
  submission.inputs = std::move(split.inputs);
  submission.closing = std::move(split.closing);
  if (circuit.joins_results) {
    submission.blobs.resize(split.blobs.size());
    std::ranges::transform(split.blobs, submission.blobs.begin(), &StoredBlob::ref);
  }
  return std::move(split.blobs);
}

bool needs_conversion(SystemId stored_system, const Submission& submission, const FarmCircuit& circuit) {
  return stored_system != circuit.spec.system || circuit.open->is_outdated(submission.closing);
}

std::vector<BlobHold> convert_submission(Submission& submission, const FarmCircuit& circuit,
                                         BlobStore& store) {
  Split split = circuit.open->convert_stored(
      {std::move(submission.inputs), hold_blobs(submission, store), std::move(submission.closing)}, store);
  submission.inputs = std::move(split.inputs);
  submission.closing = std::move(split.closing);
  submission.blobs.resize(split.blobs.size());
  std::ranges::transform(split.blobs, submission.blobs.begin(), &StoredBlob::ref);
  return std::move(split.blobs);
}

void drop_unused_blobs(Submission& submission) {
  std::map<std::uint32_t, std::uint32_t> renumbered;
  std::vector<BlobRef> used;
  for (Input& input : submission.inputs) {
    if (!input.has_range()) continue;
    const auto [entry, is_new] = renumbered.emplace(input.blob, used.size());
    if (is_new) used.push_back(submission.blobs.at(input.blob));
    input.blob = entry->second;
  }
  submission.blobs = std::move(used);
}

}  // namespace proofmill
