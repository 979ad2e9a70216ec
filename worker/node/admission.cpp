#include "worker/node/admission.hpp"

#include <algorithm>

namespace proofmill {
namespace {

class Walk {
 public:
  Walk(const AdmissionParts& parts, TimePoint now)
      : parts_(parts), now_(now), demands_(parts.backlog.in_order()) {}

  Holdup run() {
    for (std::size_t i = 0; i < demands_.size(); ++i) {
      const Demand& demand = demands_[i];
      if (!demand.key->is_loaded() && !demand.key->readable) {
        hold(Limit::network);
      } else if (!(demand.key->is_loaded() ? start(demand)
                                           : load(demand, std::span(demands_).subspan(i + 1)))) {
        break;
      }
    }
    return holdup_;
  }

 private:
  /// This and `load` say whether the walk goes on.
  bool start(const Demand& demand) {
    CachedKey& key = *demand.key;
    ahead_.insert(&key);
    if (demand.attempt == nullptr || !demand.attempt->needs) {
      hold(Limit::network);
      return true;
    }
    if (const auto next = parts_.keeper.next_start(demand.priority); !next || *next > now_) {
      if (!holdup_.until) holdup_.until = next;
      ahead_bytes_ = std::max(ahead_bytes_, demand.bytes());
      hold(std::nullopt);
      return true;
    }

    const std::size_t most = buffer_size_for(demand.attempt->needs->witness_bytes);
    PoolBuffer buffer =
        parts_.pool.take(key.buffer_bytes > 0 ? std::min(key.buffer_bytes, most) : most, most);
    // The room for a critical attempt gives way when it is all the room that there is.
    const bool may_fill = demand.priority == Priority::critical || parts_.pipeline.empty();
    if (!parts_.room.make(demand.bytes(), may_fill ? 0 : parts_.room.critical_bytes(), ahead_, now_)) {
      parts_.pool.give_back(std::move(buffer), 0);
      hold(Limit::memory);
      return false;
    }
    parts_.pipeline.start(parts_.backlog.take(demand), std::move(buffer), now_);
    return true;
  }

  bool load(const Demand& demand, std::span<const Demand> later) {
    CachedKey& key = *demand.key;
    if (!tried_.insert(&key).second) return true;
    if (key.step != CachedKey::Step::none) return await_key(demand);
    if (key.host_copy && !parts_.keys.can_place()) return await_key(demand);

    const KeySet in_turn = keys_in_turn(demand, later);
    KeySet kept = in_turn;
    kept.insert(ahead_.begin(), ahead_.end());
    kept.insert(&key);
    const std::uint64_t bytes = key.peak_bytes(demand.bytes()) - key.bytes() + ahead_bytes_;
    if (!parts_.room.make(bytes, 0, kept, now_) || (key.crowded && !parts_.room.make_on_cards(kept, now_))) {
      hold(Limit::memory);
      return !in_turn.empty();
    }
    key.turn_owner = demand.ticket;
    if (key.host_copy) {
      parts_.keys.place(key);
    } else {
      parts_.keys.read(key);
    }
    return await_key(demand);
  }

  /// Keeps later keys from taking what this one is about to need.
  bool await_key(const Demand& demand) {
    const CachedKey& key = *demand.key;
    const std::uint64_t peak = key.peak_bytes(demand.bytes());
    ahead_.insert(&key);
    ahead_bytes_ += peak - std::min(peak, key.bytes());
    hold(Limit::network);
    return true;
  }

  /// The keys that this demand must leave alone for now, though their attempts come after it.
  [[nodiscard]] KeySet keys_in_turn(const Demand& demand, std::span<const Demand> later) const {
    KeySet keys;
    for (const Demand& other : later) {
      const CachedKey& key = *other.key;
      if (key.is_loaded() && other.has_input() && other.priority >= demand.priority &&
          key.turn_owner < demand.ticket && (other.ticket < key.turn_tickets || now_ < key.turn_end))
        keys.insert(&key);
    }
    return keys;
  }

  void hold(std::optional<Limit> hindrance) {
    if (!std::exchange(held_, true)) holdup_.hindrance = hindrance;
  }

  const AdmissionParts& parts_;
  TimePoint now_;
  std::vector<Demand> demands_;
  KeySet tried_;
  KeySet ahead_;
  std::uint64_t ahead_bytes_ = 0;
  bool held_ = false;
  Holdup holdup_;
};

}  // namespace

Holdup admit(const AdmissionParts& parts, TimePoint now) { return Walk(parts, now).run(); }

}  // namespace proofmill
