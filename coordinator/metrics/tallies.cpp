#include "coordinator/metrics/tallies.hpp"

#include <fmt/core.h>
#include <kj/encoding.h>
#include <prometheus/counter.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

namespace proofmill {
namespace {

using prometheus::Counter;
using prometheus::Family;
using prometheus::Histogram;

/// Each has 72 series. Later circuits share the empty name.
constexpr std::size_t max_timed_circuits = 64;

const Histogram::BucketBoundaries seconds_buckets{0.003, 0.01, 0.03, 0.1, 0.3, 1,   2,    5,
                                                  10,    30,   60,   120, 300, 900, 3'600};

template <std::size_t count>
std::array<Counter*, count> counters(prometheus::Registry& registry, const char* name, const char* help,
                                     const char* label, const char* const (&values)[count]) {
  Family<Counter>& family = prometheus::BuildCounter().Name(name).Help(help).Register(registry);
  std::array<Counter*, count> made{};
  std::ranges::transform(values, made.begin(),
                         [&](const char* value) { return &family.Add({{label, value}}); });
  return made;
}

}  // namespace

struct Tallies::Families {
  using Stages = std::array<Histogram*, 4>;

  Stages stages_of(const std::string& circuit) {
    const std::scoped_lock lock(mutex);
    const std::string name = timed.contains(circuit) || timed.size() < max_timed_circuits ? circuit : "";
    const auto [entry, is_new] = timed.try_emplace(name);
    if (!is_new) return entry->second;
    std::ranges::transform(
        std::array{"backlog", "synthesis", "queue", "device"}, entry->second.begin(), [&](const char* stage) {
          return &stages.Add({{"circuit", label_value(name)}, {"stage", stage}}, seconds_buckets);
        });
    return entry->second;
  }

  prometheus::Registry registry;
  std::array<Counter*, 6> attempts =
      counters(registry, "proofmill_attempts_total", "Attempts, by their node's word on how they ended.",
               "ending", {"proved", "refused", "crashed", "failed", "too_large", "returned"});
  std::array<Counter*, 2> partitions =
      counters(registry, "proofmill_partitions_ended_total", "Partitions that got their final result.",
               "result", {"failed", "proved"});
  std::array<Counter*, 3> jobs = counters(registry, "proofmill_jobs_ended_total", "Jobs that ended.", "state",
                                          {"done", "failed", "cancelled"});
  Histogram& job_times = prometheus::BuildHistogram()
                             .Name("proofmill_job_duration_seconds")
                             .Help("From a job's acceptance to its last proof, for jobs that are done.")
                             .Register(registry)
                             .Add({}, seconds_buckets);
  Family<Histogram>& stages = prometheus::BuildHistogram()
                                  .Name("proofmill_stage_duration_seconds")
                                  .Help("The time that a proved attempt spent in each stage of its node.")
                                  .Register(registry);
  Family<Counter>& requests = prometheus::BuildCounter()
                                  .Name("proofmill_http_requests_total")
                                  .Help("Answers of the HTTP API.")
                                  .Register(registry);
  std::mutex mutex;
  std::map<std::string, Stages> timed;
};

Tallies::Tallies() : families_(std::make_unique<Families>()) {
  // A counter that first appears as 1 shows no increase, and these are what alerts look for.
  for (const char* status : {"429", "503"})
    families_->requests.Add({{"operation", "submitJob"}, {"code", status}});
}

Tallies::~Tallies() = default;

void Tallies::attempt_ended(const std::string& circuit, const AttemptResult& result) {
  families_->attempts.at(static_cast<std::size_t>(result.ending))->Increment();
  if (result.ending != Ending::proved) return;
  const AttemptTrace& trace = result.trace;
  const std::array times{trace.received, trace.synthesis_start, trace.synthesis_end, trace.device_start,
                         trace.device_end};
  const Families::Stages stages = families_->stages_of(circuit);
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    const double seconds = (times[stage + 1] - times[stage]) / 1000;
    if (times[stage] > 0 && seconds >= 0 && seconds < 86'400) stages[stage]->Observe(seconds);
  }
}

void Tallies::partition_ended(bool proved) { families_->partitions.at(proved ? 1 : 0)->Increment(); }

void Tallies::job_ended(JobState state, Seconds since_acceptance) {
  families_->jobs.at(static_cast<std::size_t>(state) - static_cast<std::size_t>(JobState::done))->Increment();
  if (state == JobState::done) families_->job_times.Observe(std::max(0.0, since_acceptance.count()));
}

void Tallies::request_answered(const std::string& operation, unsigned status) {
  families_->requests.Add({{"operation", operation}, {"code", std::to_string(status)}}).Increment();
}

std::vector<prometheus::MetricFamily> Tallies::collect() const { return families_->registry.Collect(); }

std::string label_value(std::string_view name) {
  if (!kj::encodeUtf32(kj::arrayPtr(name.data(), name.size())).hadErrors) return std::string(name);
  std::string escaped;
  for (const char character : name) {
    const auto byte = static_cast<unsigned char>(character);
    escaped += byte < 128 ? std::string(1, character) : fmt::format("\\x{:02x}", byte);
  }
  return escaped;
}

}  // namespace proofmill
