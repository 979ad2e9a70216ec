#pragma once

#include "base/thread_pool.hpp"
#include "protocol/requests.hpp"

namespace proofmill {

/// Runs the slow part of a request beside the ledger's thread, and then its sequel back on that thread.
class SideWork {
 public:
  using Sequel = std::function<void()>;

  /// `bring_back` has its argument called on the ledger's thread, or drops it if the ledger has ended.
  explicit SideWork(std::function<void(Sequel)> bring_back);

  /// What either part throws is the reply. The sequel may be empty. Throws if too many wait.
  void run(const rpc::Reply& reply, std::function<Sequel()> work);

 private:
  std::function<void(Sequel)> bring_back_;
  std::size_t under_way_ = 0;
  ThreadPool threads_;
};

}  // namespace proofmill
