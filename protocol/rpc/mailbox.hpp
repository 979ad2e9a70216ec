#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "base/descriptor.hpp"

namespace kj {
struct AsyncIoContext;
}

namespace proofmill::rpc {

/// The way into an event loop from other threads. Posting never blocks, and is harmless once the loop has
/// ended.
class Mailbox {
 public:
  Mailbox();

  /// False if the mailbox is closed. Otherwise the task will run.
  bool post(std::function<void()> task);

  /// Ends `serve` after the tasks that have been posted.
  void close();

  /// Turns the loop, and runs tasks between its events, so they may destroy what an event could not.
  void serve(kj::AsyncIoContext& io);

 private:
  void ring();

  std::mutex mutex_;
  std::vector<std::function<void()>> tasks_;
  bool closed_ = false;
  Descriptor bell_;
};

}  // namespace proofmill::rpc
