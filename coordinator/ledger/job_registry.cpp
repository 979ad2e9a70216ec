#include "coordinator/ledger/job_registry.hpp"

#include <algorithm>

#include "base/assert.hpp"
#include "base/duration_text.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "coordinator/ledger/views.hpp"

namespace proofmill {

JobRegistry::JobRegistry(LedgerContext& context, const CircuitRegistry& circuits, const NodeRegistry& nodes)
    : context_(context), circuits_(circuits), nodes_(nodes), room_(context.options.max_queued) {
  JournalReader& journal = context_.journal.reader();
  for (const JobId id : journal.jobs_with_submissions()) {
    const auto record = journal.job(id);
    if (!record) continue;
    try {
      if (auto submission = journal.submission(id)) reopen(*record, std::move(*submission));
    } catch (const DamagedSubmission&) {
      fail_unreadable(*record, "its request was damaged on the coordinator's disk");
    }
  }
  if (!open_.empty()) log_at(LogLevel::info, {}, "resuming {}", format_count(open_.size(), "job"));
}

void JobRegistry::reopen(const JobRecord& record, Submission submission) {
  const auto circuit = circuits_.find(record.circuit);
  if (!circuit) {
    throw Error(ErrorCode::journal_damaged,
                fmt::format("the journal is damaged: it lacks the circuit of job {}", excerpt(record.name)),
                "`proofmill restore` a backup");
  }
  std::vector<BlobHold> blobs(submission.blobs.size());
  std::ranges::transform(submission.blobs, blobs.begin(),
                         [this](const BlobRef& blob) { return context_.blobs.recover(blob.digest); });
  if (record.ended_uptime_ms) {
    retryable_.emplace(record.id, RetryableJob{circuit, std::move(blobs), *record.ended_uptime_ms});
    return;
  }
  if (!circuit->damage && needs_conversion(record.system, submission, *circuit)) {
    replace_with_converted(record, std::move(submission), circuit, blobs);
    return;
  }
  const auto job = make_job(std::move(submission), circuit, std::move(blobs), context_.blobs);
  job->spec.id = record.id;
  job->spec.deadline = deadline_of(record);
  std::vector<std::uint32_t> settled;
  context_.journal.reader().visit_result_summaries(record.id, 0, [&](const ResultSummary& result) {
    settled.push_back(result.partition);
    return true;
  });
  start(job, std::move(settled));
}

std::optional<TimePoint> JobRegistry::deadline_of(const JobRecord& record) {
  if (!record.deadline_ms) return std::nullopt;
  return steady_now() + Seconds((static_cast<double>(*record.deadline_ms) - unix_ms()) / 1000);
}

void JobRegistry::fail_unreadable(const JobRecord& record, const std::string& cause) {
  log_at(LogLevel::error, {record.name}, "job {} has failed: {}", record.name, cause);
  context_.journal.record([this, job = record.id, cause](JournalWriter& writer) {
    writer.end_job(job,
                   {JobState::failed, environment_error(cause), whole_unix_ms(), context_.store.uptime_ms()});
    writer.delete_submission(job);
    return [this, job] { advanced_.insert(job); };
  });
}

void JobRegistry::start(const std::shared_ptr<FarmJob>& job, std::vector<std::uint32_t> settled) {
  const bool is_new = open_.emplace(job->spec.id, job).second;
  PM_ASSERT(is_new && !retryable_.contains(job->spec.id));
  PM_ASSERT(job->spec.partitions == job->inputs.size());
  job->spec.owner.id = room_.id_of(job->owner);
  room_.take(job->owner, job->spec.partitions);
  if (const auto& damage = job->circuit->damage) {
    context_.journal.record([this, id = job->spec.id, cause = *damage](JournalWriter& writer) {
      return write_end(writer, id, JobState::failed, cause);
    });
  } else if (settled.size() < job->spec.partitions) {
    context_.outlet.publish(ledger_event::JobOpened{job, std::move(settled)});
  }
}

const std::string* JobRegistry::find_owner(JobId job) const {
  const auto found = open_.find(job);
  return found == open_.end() ? nullptr : &found->second->owner;
}

JobRecord JobRegistry::require(JournalReader& journal, const std::string& name) const {
  if (auto job = journal.job_named(name)) return std::move(*job);
  throw Error(
      ErrorCode::unknown_job, "no job has the id " + excerpt(name),
      fmt::format(
          "`proofmill jobs` lists them; a job can be erased, it expires once the coordinator has run for {} "
          "after its end, and a restored "
          "backup has none that came later",
          format_duration(context_.options.keep_jobs)));
}

TaskRank JobRegistry::rank_of(const JobRecord& job) const {
  const auto circuit = circuits_.find(job.circuit);
  return circuit ? task_rank(job.priority, circuit->is_urgent) : static_cast<TaskRank>(job.priority);
}

void JobRegistry::cancel(const std::string& name, const rpc::Reply& reply) {
  context_.journal.request(reply, [=, this](JournalWriter& writer) {
    const JobId id = require(writer, name).id;
    const auto ended =
        write_end(writer, id, JobState::cancelled, Error(ErrorCode::cancelled, "it was cancelled"));
    // The answer is read here, since a later change of this transaction may erase the job.
    return [ended, reply, answer = view::job(context_.catalogue(), writer, id)] {
      if (ended) ended();
      reply(answer);
    };
  });
}

void JobRegistry::erase(const std::string& name, const rpc::Reply& reply) {
  context_.journal.request(reply, [=, this](JournalWriter& writer) {
    const JobRecord job = require(writer, name);
    if (job.is_open())
      throw Error(ErrorCode::job_open, fmt::format("job {} has not ended", excerpt(name)), "cancel it first");
    writer.delete_job(job.id);
    return [=, this] {
      retryable_.erase(job.id);
      context_.blobs.sweep(steady_now());  // So that its inputs are gone before the answer says so.
      log_at(LogLevel::info, {name}, "job {} erased", name);
      reply(view::texts({{"id", name}}));
    };
  });
}

void JobRegistry::fail_past_deadline(JobId job) {
  context_.journal.record([this, job](JournalWriter& writer) {
    return write_end(writer, job, JobState::failed, Error(ErrorCode::deadline_passed, "its deadline passed"));
  });
}

void JobRegistry::fail_damaged(JobId job, const rpc::Reply& reply, std::function<void()> then) {
  context_.journal.request(reply, [job, then = std::move(then)](JournalWriter& writer) {
    const std::uint64_t count = writer.fail_damaged_results(job);
    const auto record = writer.job(job);
    return [count, then, name = record ? record->name : ""] {
      if (count > 0)
        log_at(LogLevel::error, {name}, "job {} has failed: the disk has damaged {} of it", name,
               format_count(count, "result"));
      then();
    };
  });
}

void JobRegistry::settle(Settled settled) {
  if (const auto job = open_.find(settled.partition.job); job != open_.end() && is_logged(LogLevel::debug)) {
    const std::string node = settled.nodes.empty() ? "" : nodes_.name_of(settled.nodes.front());
    log_at(LogLevel::debug, {job->second->name, settled.partition.index, node}, "{}",
           std::holds_alternative<Error>(settled.outcome) ? "failed" : "verified");
  }
  context_.journal.record(
      [this, settled = std::move(settled)](JournalWriter& writer) -> Journal::AfterCommit {
        const auto job = open_.find(settled.partition.job);
        return job == open_.end() ? nullptr : write_result(writer, *job->second, settled);
      });
}

Journal::AfterCommit JobRegistry::write_result(JournalWriter& writer, const FarmJob& job,
                                               const Settled& settled) {
  const JobId id = job.spec.id;
  PM_ASSERT(settled.partition.job == id && settled.partition.index < job.inputs.size());
  const auto progress = writer.add_result(settled.partition, job.inputs[settled.partition.index],
                                          settled.nodes, settled.outcome);
  if (!progress) return nullptr;  // The job has ended, or the partition has a result already.
  const bool is_proof = std::holds_alternative<Verified>(settled.outcome);
  writer.add_usage(job.owner, whole_unix_ms(),
                   {.proofs = is_proof ? 1 : 0,
                    .failed = is_proof ? 0 : 1,
                    .device_us = std::chrono::round<std::chrono::microseconds>(settled.device_time).count()});
  if (progress->results() < job.spec.partitions) return [this, id] { advanced_.insert(id); };
  return write_end(writer, id, progress->failed == 0 ? JobState::done : JobState::failed, std::nullopt);
}

Journal::AfterCommit JobRegistry::write_end(JournalWriter& writer, JobId job, JobState state,
                                            const std::optional<Error>& cause) {
  PM_ASSERT(state != JobState::open && (state != JobState::done || !cause));
  const std::int64_t uptime_ms = context_.store.uptime_ms();
  const auto duration = writer.end_job(job, {state, cause, whole_unix_ms(), uptime_ms});
  if (!duration) return nullptr;
  // The partitions that are dropped have no result to name their inputs.
  if (const auto open = open_.find(job); cause && open != open_.end())
    writer.add_input_names(job, open->second->inputs);
  if (state != JobState::failed) writer.delete_submission(job);
  return [=, this, took = *duration] {
    advanced_.insert(job);
    const auto entry = open_.extract(job);
    // In a damaged journal an open job may have lost its submission. Such a job was never reopened.
    if (!entry) return;
    const FarmJob& ended = *entry.mapped();
    room_.release(ended.owner, ended.spec.partitions);
    ended_.emplace_back(state, took);
    if (state == JobState::failed)
      retryable_.emplace(job, RetryableJob{ended.circuit, ended.blobs, uptime_ms});
    // Only a job that ends early has a cause, and only such a job still has attempts to withdraw.
    if (cause) context_.outlet.publish(ledger_event::JobAborted{job});
    const char* const outcome = state == JobState::done ? "done" : "some inputs failed";
    log_at(LogLevel::info, {ended.name}, "job {} ended: {}", ended.name, cause ? cause->what() : outcome);
  };
}

void JobRegistry::expire() {
  const auto uptime_before = [now_ms = context_.store.uptime_ms()](Seconds age) {
    return now_ms - static_cast<std::int64_t>(age.count() * 1000);
  };
  const LedgerOptions& options = context_.options;
  const std::int64_t inputs_before = uptime_before(std::min(options.keep_failed_inputs, options.keep_jobs));
  std::erase_if(retryable_, [&](const auto& entry) {
    if (entry.second.ended_uptime_ms > inputs_before) return false;
    // The copy of `entry` keeps the blobs on disk until the journal has stopped naming them.
    context_.journal.record([entry](JournalWriter& writer) {
      writer.delete_submission(entry.first);
      return nullptr;
    });
    return true;
  });
  const std::int64_t jobs_before = uptime_before(options.keep_jobs);
  if (!context_.journal.reader().has_job_ended_before(jobs_before)) return;
  // Unlike `record`, `request` does not try again after a failed commit. The next call of `expire` does.
  context_.journal.request([](const rpc::Result& /*failure*/) {},
                           [jobs_before](JournalWriter& writer) {
                             writer.delete_jobs_ended_before(jobs_before);
                             return nullptr;
                           });
}

}  // namespace proofmill
