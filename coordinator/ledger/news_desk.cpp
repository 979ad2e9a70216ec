#include "coordinator/ledger/news_desk.hpp"

#include <algorithm>

#include "coordinator/ledger/stored_results.hpp"

namespace proofmill {
namespace {

/// The client asks again. The limit is what forgets one that has gone.
constexpr Seconds longest_wait{20};
constexpr std::size_t page_bytes = 1 << 20;

}  // namespace

void NewsDesk::watch(const rpc::Watch& request, const rpc::Reply& reply, TimePoint now) {
  const JobId job = jobs_.find(request.job);
  Watcher watcher{job, request.seen, reply, request.at_once ? now : now + longest_wait, request.at_once};
  if (!answer(watcher, now)) watchers_.emplace(job, std::move(watcher));
}

void NewsDesk::deliver(const std::set<JobId>& advanced, TimePoint now) {
  for (const JobId job : advanced) {
    for (auto [entry, end] = watchers_.equal_range(job); entry != end;)
      entry = answer(entry->second, now) ? watchers_.erase(entry) : std::next(entry);
  }
}

void NewsDesk::end_long_waits(TimePoint now) {
  std::erase_if(watchers_,
                [&](const auto& entry) { return now >= entry.second.until && answer(entry.second, now); });
}

bool NewsDesk::answer(const Watcher& watcher, TimePoint now) {
  Rows row = database_.query(
      "SELECT state, curve, partitions, done, failed, cause, system FROM jobs WHERE id = ?", watcher.job);
  if (!row.next()) {
    watcher.reply(bad_input("the job has expired"));
    return true;
  }
  JobNews news{row.number<JobState>(0),      row.number<CurveId>(1),       row.number<std::uint32_t>(2),
               row.number<std::uint32_t>(3), row.number<std::uint32_t>(4), row.text(5)};
  news.system = row.number<System>(6);
  if (news.state == JobState::open && news.done + news.failed <= watcher.seen && now < watcher.until)
    return false;
  try {
    send(watcher, std::move(news));
  } catch (const DamagedResult& damage) {
    if (watcher.met_damage) {
      watcher.reply(Error(damage));
    } else {
      answer_after_failing_damaged(watcher);
    }
  }
  return true;
}

void NewsDesk::send(const Watcher& watcher, JobNews news) {
  std::size_t bytes = 0;
  for (Rows rows = results_after(database_, watcher.job, watcher.seen, !joins_results(news.system));
       bytes < page_bytes && rows.next();)
    bytes += 1024 + news.results.emplace_back(read_result(rows)).signals.size() * sizeof(U256);
  if (bytes < page_bytes && watcher.seen + news.results.size() < news.done + news.failed) {
    watcher.reply(
        environment_error("the coordinator's journal has lost some of the job's results", "submit it again"));
    return;
  }
  news.request_hash = request_hash_of(database_, watcher.job);
  if (watcher.wants_relatives) news.relatives = relatives_of(watcher.job);
  watcher.reply(std::move(news));
}

void NewsDesk::answer_after_failing_damaged(Watcher watcher) {
  watcher.met_damage = true;
  jobs_.fail_damaged(watcher.job, watcher.reply, [this, watcher] {
    [[maybe_unused]] const bool answered = answer(watcher, watcher.until);
  });
}

std::vector<std::string> NewsDesk::relatives_of(JobId job) {
  std::vector<std::string> names;
  for (Rows rows = database_.query(
           "SELECT other.name FROM jobs AS own, jobs AS other WHERE own.id = ? AND "
           "(other.id = own.origin OR other.origin = ifnull(own.origin, own.id)) AND other.id != own.id AND "
           "other.done > 0 AND other.verifying_hash = own.verifying_hash LIMIT ?",
           job, max_job_relatives);
       rows.next();)
    names.push_back(rows.text(0));
  return names;
}

}  // namespace proofmill
