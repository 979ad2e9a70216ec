#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace proofmill {

/// Threads for tasks that block, taken in order. Its end waits for those that are running and drops the rest.
class ThreadPool {
 public:
  explicit ThreadPool(unsigned threads);

  /// The task must not throw.
  void run(std::function<void()> task);

 private:
  [[nodiscard]] std::function<void()> take(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::deque<std::function<void()>> tasks_;
  std::vector<std::jthread> threads_;
};

}  // namespace proofmill
