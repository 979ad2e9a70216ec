// The functions of JobRegistry that make a job, from a submission or from a failed job.

#include <algorithm>

#include "base/duration_text.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "coordinator/ledger/grants.hpp"
#include "coordinator/ledger/intake.hpp"
#include "coordinator/ledger/job_registry.hpp"
#include "coordinator/ledger/views.hpp"

namespace proofmill {
namespace {

/// `difference` says how the job that has the id differs from the request.
Error id_conflict(const std::string& id, const std::string& difference) {
  return {ErrorCode::id_conflict, fmt::format("the id {} belongs to a job {}", excerpt(id), difference),
          "give this one another --id"};
}

/// Also decodes it again, which throws if it exceeds one of the decoder's limits. Once stored, such a
/// submission would keep the coordinator from starting.
Bytes encode_for_journal(const Submission& submission) {
  Bytes stored = rpc::to_bytes(submission);
  [[maybe_unused]] const Submission decoded = rpc::submission_from_bytes(stored);
  return stored;
}

bool is_renumbered(std::span<const Input> inputs) {
  std::uint32_t partition = 0;
  return std::ranges::any_of(inputs, [&](const Input& input) { return input.place != partition++; });
}

bool has_key_of(const JobTerms& job, const FarmCircuit& circuit) {
  return circuit.open && job.key_hash == circuit.key_hash() &&
         job.verifying_hash == circuit.open->fingerprint;
}

void drop_proved_inputs(JournalReader& journal, JobId job, std::vector<Input>& inputs) {
  std::vector<bool> proved(inputs.size());
  journal.visit_result_summaries(job, 0, [&](const ResultSummary& result) {
    proved.at(result.partition) = !result.error;
    return true;
  });
  std::vector<Input> left;
  for (std::size_t index = 0; index < proved.size(); ++index) {
    if (!proved[index]) left.push_back(std::move(inputs[index]));
  }
  inputs = std::move(left);
}

}  // namespace

std::optional<JobId> JobRegistry::find_repeated(JournalReader& journal, const std::string& name,
                                                const RequestIdentity& request) {
  const auto earlier = journal.job_named(name);
  if (!earlier) return std::nullopt;
  if (!request.caller.sees(earlier->owner)) throw id_conflict(name, "of another owner");
  if (earlier->content != request.content) throw id_conflict(name, "with another circuit or other inputs");
  if (const auto& circuit = request.circuit;
      circuit && earlier->circuit != circuit->id && !has_key_of(*earlier, *circuit))
    throw id_conflict(name,
                      fmt::format("for another key of {}, which has been replaced", circuit->spec.name));
  return earlier->id;
}

bool JobRegistry::answer_repeat(const std::string& name, const RequestIdentity& request,
                                const rpc::Reply& reply) const {
  JournalReader& journal = context_.journal.reader();
  const auto earlier = find_repeated(journal, name, request);
  if (earlier) reply(view::job(context_.catalogue(), journal, *earlier));
  return earlier.has_value();
}

void JobRegistry::submit(const Caller& caller, Submission submission, const rpc::Reply& reply) {
  JournalReader& journal = context_.journal.reader();
  const Grant grant = grant_for_job(journal, caller, caller.name);
  // NAME@HASH is the same request as NAME. The hash stays in the stored submission, so that a retry is held
  // to it.
  const auto named = circuits_.referred_to(journal, submission.circuit);
  const RequestIdentity request{caller, submission.content(named ? named->spec.name : submission.circuit),
                                named};
  if (answer_repeat(submission.job, request, reply)) return;
  const auto circuit = named ? named : circuits_.require(journal, submission.circuit);
  check_submission(submission, *circuit, context_.catalogue());
  require_granted(grant, circuit->spec.name, submission.priority);
  room_.require(caller.name, grant.max_queued, submission.inputs.size());
  submission.owner = caller.name;
  submission.weight = grant.weight;
  const bool is_slow = circuit->joins_results;
  const TaskRank rank = task_rank(submission.priority, circuit->is_urgent);
  const auto whole = std::make_shared<Submission>(std::move(submission));
  auto split = [this, &store = context_.blobs, reply, request, whole, quota = grant.max_queued,
                room = is_slow ? capacity_for(*circuit, nodes_.connections()) : FarmCapacity{},
                blobs = hold_blobs(*whole, context_.blobs)]() -> LedgerContinuation {
    return [=, this, held = split_submission(*whole, blobs, *request.circuit, room, store)] {
      accept(std::move(*whole), request, quota, reply);
    };
  };
  if (is_slow) {
    context_.background.run(rank, reply, std::move(split));
  } else {
    const LedgerContinuation accept_job = split();
    accept_job();
  }
}

void JobRegistry::accept(Submission submission, const RequestIdentity& request, std::uint64_t quota,
                         const rpc::Reply& reply) {
  const std::shared_ptr<const FarmCircuit> circuit = request.circuit;
  room_.require(submission.owner, quota, submission.inputs.size());
  std::vector<BlobHold> blobs = hold_blobs(submission, context_.blobs);
  const auto encoded = std::make_shared<const Bytes>(encode_for_journal(submission));
  const auto closing = std::make_shared<const Bytes>(std::move(submission.closing));
  JobTerms terms{.name = submission.job,
                 .content = request.content,
                 .circuit = circuit->id,
                 .circuit_name = circuit->spec.name,
                 .system = circuit->spec.system,
                 .curve = circuit->spec.shape.curve,
                 .priority = submission.priority,
                 .shards = submission.shards,
                 .owner = submission.owner,
                 .is_renumbered = is_renumbered(submission.inputs),
                 .key_hash = circuit->key_hash(),
                 .verifying_hash = circuit->open->fingerprint,
                 .origin = request.origin,
                 .retry_of = request.retry_of,
                 .submitted_ms = whole_unix_ms()};
  const Seconds time_allowed = submission.deadline;
  const auto job = make_job(std::move(submission), circuit, std::move(blobs), context_.blobs);
  if (time_allowed > Seconds{}) {
    terms.deadline_ms = terms.submitted_ms + static_cast<std::int64_t>(time_allowed.count() * 1000);
    job->spec.deadline = steady_now() + time_allowed;
  }

  // The job takes its room in the queue while it waits for its commit, so that one commit cannot pass the
  // limit.
  room_.take(job->owner, job->spec.partitions);
  const rpc::Reply answer = [this, owner = job->owner, partitions = job->spec.partitions,
                             reply](rpc::Result result) {
    room_.release(owner, partitions);
    reply(std::move(result));
  };
  context_.journal.request(answer, [=, this](JournalWriter& writer) -> Journal::AfterCommit {
    if (const auto earlier = find_repeated(writer, job->name, request))
      return [=, this] { answer(view::job(context_.catalogue(), context_.journal.reader(), *earlier)); };
    job->spec.id = writer.add_job(terms, job->spec.partitions, *encoded, *closing);
    std::vector<std::uint32_t> settled;
    Journal::AfterCommit after_last_result;
    for (std::uint32_t index = 0; index < job->spec.partitions; ++index) {
      if (job->inputs[index].kind != Input::Kind::unreadable) continue;
      settled.push_back(index);
      after_last_result =
          write_result(writer, *job, {{job->spec.id, index}, {}, bad_input(job->inputs[index].fault)});
    }
    return [=, this] {
      start(job, settled);
      log_at(LogLevel::info, {job->name}, "job {} accepted: {} of {}", job->name,
             format_count(job->spec.partitions, "partition"), circuit->spec.name);
      if (after_last_result) after_last_result();
      answer(view::job(context_.catalogue(), context_.journal.reader(), job->spec.id));
    };
  });
}

// The job starts afresh under its name. It gets a new id, so that a proof which a worker of the earlier
// release still delivers for the old id is dropped, and does not count against that worker.
void JobRegistry::replace_with_converted(const JobRecord& record, Submission submission,
                                         const std::shared_ptr<const FarmCircuit>& circuit,
                                         const std::vector<BlobHold>& old_blobs) {
  std::vector<BlobHold> blobs;
  try {
    blobs = convert_submission(submission, *circuit, context_.blobs);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::environment) {
      throw environment_error(
          fmt::format("cannot convert the stored job {}: {}", excerpt(record.name), error.what()),
          error.hint());
    }
    fail_unreadable(record, fmt::format("it could not be converted for this release: {}", error.what()));
    return;
  }
  JobTerms terms = record;
  terms.system = circuit->spec.system;
  const Bytes encoded = encode_for_journal(submission);
  const Bytes closing = submission.closing;
  const auto job = make_job(std::move(submission), circuit, std::move(blobs), context_.blobs);
  job->spec.deadline = deadline_of(record);
  context_.journal.record([=, this, old_id = record.id](JournalWriter& writer) {
    writer.delete_job(old_id);
    job->spec.id = writer.add_job(terms, job->spec.partitions, encoded, closing);
    // The old blobs are held until the journal has stopped naming them.
    return [this, job, old_blobs] { start(job, {}); };
  });
}

// The operator may have added the circuit again to repair it. The retry uses the new circuit if that has the
// same shape as the one for which the inputs were packed.
std::shared_ptr<const FarmCircuit> JobRegistry::circuit_for_retry(JobId failed) const {
  const auto retryable = retryable_.find(failed);
  if (retryable == retryable_.end()) return nullptr;
  const auto& first = retryable->second.circuit;
  const auto latest = circuits_.named(context_.journal.reader(), first->spec.name);
  const auto sizes = [&](const CircuitSpec& spec) {
    return std::tuple(spec.system, spec.shape.curve, spec.shape.wires, spec.shape.public_signals,
                      spec.builtin, first->joins_results ? spec.key : std::nullopt);
  };
  return latest && sizes(latest->spec) == sizes(first->spec) ? latest : first;
}

void JobRegistry::retry(const Caller& caller, const std::string& failed, const std::string& name,
                        const rpc::Reply& reply) {
  JournalReader& journal = context_.journal.reader();
  const JobRecord earlier = require(journal, failed);
  if (name == failed) throw bad_input("a retry is a new job, and needs an id of its own");
  const Grant grant = grant_for_job(journal, caller, earlier.owner);
  const auto circuit = circuit_for_retry(earlier.id);
  // A retry is identified by the failed job's id, because a repeat of it may come after the inputs are
  // deleted.
  const RequestIdentity request{caller, sha256(std::as_bytes(std::span(&earlier.id, 1))), circuit,
                                earlier.origin.value_or(earlier.id), earlier.name};
  if (answer_repeat(name, request, reply)) return;
  if (earlier.state != JobState::failed)
    throw Error(ErrorCode::nothing_to_retry,
                fmt::format("job {} has not failed, so there is nothing to retry", failed),
                "`proofmill jobs JOB` shows its state");
  auto stored = circuit ? journal.submission(earlier.id) : std::nullopt;
  if (!stored) {
    throw Error(
        ErrorCode::nothing_to_retry,
        fmt::format(
            "the inputs of job {} were deleted, which happens once a job is done or {} after it has failed",
            failed, format_duration(context_.options.keep_failed_inputs)),
        "submit them again");
  }
  if (circuit->damage) throw Error(*circuit->damage);
  require_granted(grant, circuit->spec.name, earlier.priority);
  const bool has_same_key = has_key_of(earlier, *circuit);
  if (!has_same_key && stored->circuit != earlier.circuit_name) {
    throw Error(ErrorCode::circuit_replaced,
                fmt::format("job {} asked for {}, and that key has been replaced", failed, stored->circuit),
                "submit its inputs for the new key");
  }
  if (!has_same_key && earlier.origin) {
    throw Error(
        ErrorCode::circuit_replaced,
        fmt::format("the key of {} has been replaced, and job {} is a retry that has only some of the inputs",
                    circuit->spec.name, failed),
        "retry the first job, or submit the inputs again");
  }
  Submission submission = std::move(*stored);
  const auto converted_blobs = needs_conversion(earlier.system, submission, *circuit)
                                   ? convert_submission(submission, *circuit, context_.blobs)
                                   : std::vector<BlobHold>{};
  // Every input is proved again if the key has changed, or if the job's output is joined from all its
  // results.
  const bool is_joined = circuit->joins_results;
  if (has_same_key && !is_joined) drop_proved_inputs(journal, earlier.id, submission.inputs);
  submission.job = name;
  submission.deadline = {};
  submission.weight = grant.weight;
  drop_unused_blobs(submission);

  check_submission(submission, *circuit, context_.catalogue());
  const auto blobs = is_joined ? std::vector<BlobHold>{}
                               : split_submission(submission, hold_blobs(submission, context_.blobs),
                                                  *circuit, {}, context_.blobs);
  accept(std::move(submission), request, grant.max_queued, reply);
}

}  // namespace proofmill
