#include "coordinator/ledger/news_desk.hpp"

#include <algorithm>

namespace proofmill {
namespace {

/// The client asks again. The limit is what forgets one that has gone.
constexpr Seconds longest_wait{20};
constexpr std::size_t page_bytes = 1 << 20;

}  // namespace

void NewsDesk::watch(JobId job, std::uint32_t seen, const rpc::Reply& reply, TimePoint now) {
  Watcher watcher{job, seen, reply, now + longest_wait};
  if (!answer(watcher, now)) watchers_.push_back(std::move(watcher));
}

void NewsDesk::deliver(TimePoint now) {
  std::erase_if(watchers_, [&](const Watcher& watcher) { return answer(watcher, now); });
}

bool NewsDesk::answer(const Watcher& watcher, TimePoint now) {
  Rows row = database_.query("SELECT state, curve, partitions, done, failed, cause FROM jobs WHERE id = ?",
                             watcher.job);
  if (!row.next()) {
    watcher.reply(bad_input("the job has expired"));
    return true;
  }
  JobNews news{row.number<JobState>(0),      row.number<CurveId>(1),       row.number<std::uint32_t>(2),
               row.number<std::uint32_t>(3), row.number<std::uint32_t>(4), row.text(5)};
  if (news.state == JobState::open && news.done + news.failed <= watcher.seen && now < watcher.until)
    return false;
  news.results = read_results(watcher);
  watcher.reply(std::move(news));
  return true;
}

std::vector<PartitionResult> NewsDesk::read_results(const Watcher& watcher) {
  std::vector<PartitionResult> results;
  Rows rows = database_.query(
      "SELECT place, input, node, proof, signals, exit_code, error, hint FROM results WHERE job = ? AND turn "
      ">= ? ORDER BY turn",
      watcher.job, watcher.seen);
  for (std::size_t bytes = 0; bytes < page_bytes && rows.next();) {
    const Bytes signals = rows.bytes(4);
    PartitionResult result{rows.number<std::uint32_t>(0), rows.text(1), rows.text(2), rows.bytes(3),
                           PublicSignals(signals.size() / sizeof(U256))};
    std::copy_n(signals.begin(), result.signals.size() * sizeof(U256),
                std::as_writable_bytes(std::span(result.signals)).begin());
    if (!rows.is_null(6)) result.error.emplace(rows.number<ErrorKind>(5), rows.text(6), rows.text(7));
    bytes += 1024 + signals.size();
    results.push_back(std::move(result));
  }
  return results;
}

}  // namespace proofmill
