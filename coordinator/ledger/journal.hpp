#pragma once

#include <deque>
#include <functional>

#include "coordinator/ledger/commit_mark.hpp"
#include "coordinator/ledger/database.hpp"
#include "coordinator/ledger/journal_files.hpp"
#include "protocol/requests.hpp"

namespace proofmill {

/// The coordinator's durable state. Changes wait for `flush`, which puts many in one transaction and so
/// behind one sync. Nothing may follow from a change, in memory or to a client, before it is on disk.
class Journal {
 public:
  /// What follows from a change, once it is on disk. It may be empty.
  using Then = std::function<void()>;

  /// Writes to the database and touches nothing else, since it may be rolled back and run again. It may
  /// refuse with an Error before its first write.
  using Change = std::function<Then()>;

  /// Opens, upgrades or makes the file, which must not be a later release's. Throws if it is damaged.
  explicit Journal(const std::string& path);

  /// Outside a Change, for reading only.
  [[nodiscard]] Database& database() { return database_; }

  /// A change that must happen: it waits for as long as the disk refuses it.
  void record(Change change) { waiting_.push_back({std::move(change), nullptr}); }

  /// One that a peer asked for. If it fails, that is the reply, and it is dropped.
  void request(const rpc::Reply& reply, Change change) { waiting_.push_back({std::move(change), reply}); }

  /// A random id above zero for which `taken`, a query with one parameter, finds no row.
  [[nodiscard]] std::uint32_t draw_id(const char* taken);

  [[nodiscard]] std::size_t waiting() const { return waiting_.size(); }

  /// Calls `sync_first` and commits the oldest changes. False if the disk refused them.
  bool flush(const std::function<void()>& sync_first);

  /// Looks at the files, and has the next `flush` write even without a change if it is time to try the disk.
  /// Call it about once a second.
  void inspect();

  /// Throws if they have been deleted or damaged.
  void require_sound_files();

  /// Why no change can be stored now, if none can.
  [[nodiscard]] std::optional<Error> fault() const { return loss_ ? loss_ : write_failure_; }

  /// Set once the file is known to be deleted or damaged. Only a restart ends that.
  [[nodiscard]] const std::optional<Error>& loss() const { return loss_; }

  /// For how long coordinators have run on this journal. Unlike the calendar, it never jumps.
  [[nodiscard]] double uptime_ms() const { return (steady_now() - uptime_start_).count() * 1000; }

  /// Moves the write-ahead log into the file and empties it, unless readers are in the way for 2 s.
  void empty_log();

 private:
  struct Entry {
    Change change;
    rpc::Reply reply;
  };

  [[nodiscard]] static Then apply(const Entry& entry);
  [[nodiscard]] std::vector<Then> commit_oldest();
  void commit();
  [[nodiscard]] bool overwrite_failed_commit();
  void check_foreign_write();
  void give_up_lost(const std::string& file);
  void refuse_requests(const Error& cause);

  std::string path_;
  Database database_;
  CommitMark mark_;
  TimePoint uptime_start_;
  JournalFiles files_;
  TimePoint last_commit_ = steady_now();
  std::deque<Entry> waiting_;
  bool wants_commit_ = false;
  std::optional<Error> write_failure_, loss_;
};

}  // namespace proofmill
