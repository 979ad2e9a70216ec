#pragma once

#include <memory>

#include "protocol/job_types.hpp"

namespace prometheus {
struct MetricFamily;
}

namespace proofmill {

/// The metrics that count events, since the coordinator started. Safe to use from any thread.
class Tallies {
 public:
  Tallies();
  Tallies(const Tallies&) = delete;
  Tallies& operator=(const Tallies&) = delete;
  ~Tallies();

  void attempt_ended(const std::string& circuit, const AttemptResult& result);
  void partition_ended(bool proved);
  void job_ended(JobState state, Seconds since_acceptance);
  void request_answered(const std::string& operation, unsigned status);

  [[nodiscard]] std::vector<prometheus::MetricFamily> collect() const;

 private:
  struct Families;
  std::unique_ptr<Families> families_;
};

/// A label must be UTF-8, and a name need not be: then its bytes above 127 are written as \xNN.
[[nodiscard]] std::string label_value(std::string_view name);

}  // namespace proofmill
