#pragma once

#include <map>
#include <set>
#include <vector>

#include "coordinator/ledger/job_book.hpp"

namespace proofmill {

/// Answers clients that wait on jobs, from what is on disk.
class NewsDesk {
 public:
  NewsDesk(Database& database, JobBook& jobs) : database_(database), jobs_(jobs) {}

  void watch(const rpc::Watch& request, const rpc::Reply& reply, TimePoint now);

  /// Answers those that wait on these jobs and have news. The others cost nothing.
  void deliver(const std::set<JobId>& advanced, TimePoint now);

  /// Answers those that have waited long enough. Call it about once a second.
  void end_long_waits(TimePoint now);

 private:
  struct Watcher {
    JobId job{};
    std::uint32_t seen = 0;
    rpc::Reply reply;
    TimePoint until;
    bool wants_relatives = false;
    bool met_damage = false;
  };

  [[nodiscard]] bool answer(const Watcher& watcher, TimePoint now);
  void send(const Watcher& watcher, JobNews news);
  void answer_after_failing_damaged(Watcher watcher);
  [[nodiscard]] std::vector<std::string> relatives_of(JobId job);

  Database& database_;
  JobBook& jobs_;
  std::multimap<JobId, Watcher> watchers_;
};

}  // namespace proofmill
