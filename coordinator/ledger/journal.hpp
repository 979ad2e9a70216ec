#pragma once

#include <deque>
#include <functional>

#include "coordinator/ledger/database.hpp"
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

  /// Opens or makes the file. Throws for one from a later release.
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

 private:
  struct Entry {
    Change change;
    rpc::Reply reply;
  };

  [[nodiscard]] static Then apply(const Entry& entry);
  void refuse_requests(const Error& cause);

  Database database_;
  std::deque<Entry> waiting_;
  bool failing_ = false;
};

}  // namespace proofmill
