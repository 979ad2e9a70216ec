#pragma once

#include <array>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "protocol/requests.hpp"

namespace proofmill {

/// Runs the slow part of a request beside the ledger's thread, and then its sequel back on that thread. The
/// highest rank goes first. One thread takes nothing below `critical`, and another nothing but `urgent`.
class SideWork {
 public:
  using Sequel = std::function<void()>;

  /// The priorities, and above them the work of a circuit that has only seconds: a WinningPoSt's check
  /// must not wait even for a sector that was submitted as critical.
  enum class Rank : std::uint8_t { low, normal, high, critical, urgent };

  static constexpr unsigned shared_threads = 4;
  static constexpr std::size_t most_of_a_rank = 1'024;

  [[nodiscard]] static Rank rank_of(Priority priority, const CircuitSpec& circuit);

  /// `bring_back` has its argument called on the ledger's thread, or drops it if the ledger has ended.
  explicit SideWork(std::function<void(Sequel)> bring_back);

  /// What either part throws is the reply. The sequel may be empty. Throws if too many of its rank wait.
  void run(Rank rank, const rpc::Reply& reply, std::function<Sequel()> work);

 private:
  static constexpr std::size_t ranks = static_cast<std::size_t>(Rank::urgent) + 1;

  void start_thread(Rank least);

  /// Waits for a task of this rank or above. Empty once it is to stop.
  [[nodiscard]] std::function<void()> take(Rank least, const std::stop_token& stop);

  std::function<void(Sequel)> bring_back_;
  std::array<std::size_t, ranks> under_way_{};

  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::array<std::deque<std::function<void()>>, ranks> waiting_;
  std::vector<std::jthread> threads_;
};

}  // namespace proofmill
