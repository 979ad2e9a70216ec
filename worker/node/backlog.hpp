#pragma once

#include <map>
#include <variant>
#include <vector>

#include "worker/node/attempt.hpp"

namespace proofmill {

/// What waits for a key, and for room.
struct Demand {
  std::uint64_t ticket;
  Priority priority;
  CachedKey* key;
  Attempt* attempt;  ///< Null for a preload.

  /// Whether it waits only for this node.
  [[nodiscard]] bool has_input() const { return attempt == nullptr || attempt->needs; }
  [[nodiscard]] std::uint64_t bytes() const { return attempt != nullptr ? attempt->bytes() : 0; }
  [[nodiscard]] std::uint64_t input_bytes() const {
    return attempt != nullptr && attempt->needs ? attempt->needs->input_bytes : 0;
  }
};

/// The attempts whose synthesis has not begun, and the preloads. It fetches their inputs ahead.
class Backlog {
 public:
  /// Attempts beyond it are returned. A scheduler keeps far fewer here.
  static constexpr std::size_t limit = 4096;

  explicit Backlog(NodeContext& context) : context_(&context) {}
  Backlog(const Backlog&) = delete;
  Backlog& operator=(const Backlog&) = delete;
  ~Backlog();

  void add(Attempt attempt);
  void add_preload(CachedKey& key);

  /// By priority and then by age, with all whose input is still elsewhere last.
  [[nodiscard]] std::vector<Demand> in_order();

  /// Starts fetching the inputs that come first, and asks those that are here what they need.
  void fetch_inputs();

  /// Removes an attempt that is to start.
  [[nodiscard]] Attempt take(const Demand& demand);

  /// Answers and removes a demand. An attempt without a failure is returned, and such a preload has
  /// succeeded.
  void end(const Demand& demand, const std::optional<Failure>& failure);

  /// False if it is not here.
  bool withdraw(AttemptId id);

  [[nodiscard]] std::size_t size() const { return attempts_.size(); }

 private:
  void fetch(Attempt& attempt);
  void fetched(std::uint64_t ticket, const std::variant<SynthesisNeeds, Failure>& outcome);

  NodeContext* context_;
  std::map<std::uint64_t, Attempt> attempts_;
  std::map<std::uint64_t, CachedKey*> preloads_;
  std::map<std::uint64_t, CircuitId> fetches_;  ///< By ticket. One may outlast its attempt.
};

}  // namespace proofmill
