#include "base/thread_pool.hpp"

namespace proofmill {

ThreadPool::ThreadPool(unsigned threads) {
  while (threads_.size() < threads) {
    threads_.emplace_back([this](const std::stop_token& stop) {
      while (const auto task = take(stop)) task();
    });
  }
}

void ThreadPool::run(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  wake_.notify_one();
}

std::function<void()> ThreadPool::take(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  wake_.wait(lock, stop, [this] { return !tasks_.empty(); });
  if (stop.stop_requested()) return nullptr;
  auto task = std::move(tasks_.front());
  tasks_.pop_front();
  return task;
}

}  // namespace proofmill
