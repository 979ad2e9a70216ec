#include "worker/node/backlog.hpp"

#include <algorithm>

namespace proofmill {
namespace {

// Each fetch has a thread. One circuit's slow inputs leave most of them to the others.
constexpr std::ptrdiff_t max_fetches_a_circuit = 8;
constexpr std::size_t max_fetches = 128;

std::variant<SynthesisNeeds, Failure> bring(const WitnessSource& input, const std::stop_token& stop) {
  try {
    if (input.is_remote()) input.fetch(stop);
    return input.needs();
  } catch (...) {
    return input_failure();
  }
}

Demand demand_of(Attempt& attempt) { return {attempt.ticket, attempt.work.priority, attempt.key, &attempt}; }

}  // namespace

Backlog::~Backlog() {
  for (auto& [ticket, attempt] : attempts_) attempt.stop.request_stop();
}

void Backlog::add(Attempt attempt) {
  if (attempts_.size() >= limit) {
    attempt.give_back(*context_);
    return;
  }
  const std::uint64_t ticket = attempt.ticket = context_->tickets++;
  ++attempt.key->waiting;
  const Attempt& added = attempts_.emplace(ticket, std::move(attempt)).first->second;
  if (!added.input->is_remote()) fetched(ticket, bring(*added.input, {}));
}

void Backlog::add_preload(CachedKey& key) {
  ++key.waiting;
  preloads_.emplace(context_->tickets++, &key);
}

std::vector<Demand> Backlog::in_order() {
  std::vector<Demand> demands;
  demands.reserve(attempts_.size() + preloads_.size());
  for (auto& [ticket, attempt] : attempts_) demands.push_back(demand_of(attempt));
  for (const auto& [ticket, key] : preloads_) demands.push_back({ticket, Priority::normal, key, nullptr});
  std::ranges::sort(demands, [](const Demand& a, const Demand& b) {
    return std::tuple(b.has_input(), b.priority, a.ticket) < std::tuple(a.has_input(), a.priority, b.ticket);
  });
  return demands;
}

void Backlog::fetch_inputs() {
  for (const Demand& demand : in_order()) {
    if (fetches_.size() >= max_fetches) return;
    if (demand.has_input() || fetches_.contains(demand.ticket)) continue;
    const auto same =
        std::ranges::count_if(fetches_, [&](const auto& other) { return other.second == demand.key->id; });
    if (same < max_fetches_a_circuit || demand.priority == Priority::critical) fetch(*demand.attempt);
  }
}

Attempt Backlog::take(const Demand& demand) {
  --demand.key->waiting;
  return std::move(attempts_.extract(demand.ticket).mapped());
}

void Backlog::end(const Demand& demand, const std::optional<Failure>& failure) {
  if (demand.attempt == nullptr) {
    --demand.key->waiting;
    preloads_.erase(demand.ticket);
    context_->outbox.preloads.push_back(
        {demand.key->id, failure ? std::optional(failure->error) : std::nullopt});
  } else if (failure) {
    take(demand).fail(*context_, *failure);
  } else {
    take(demand).give_back(*context_);
  }
}

bool Backlog::withdraw(AttemptId id) {
  const auto found =
      std::ranges::find(attempts_, id, [](const auto& entry) { return entry.second.work.attempt; });
  if (found == attempts_.end()) return false;
  end(demand_of(found->second), std::nullopt);
  return true;
}

void Backlog::fetch(Attempt& attempt) {
  fetches_.emplace(attempt.ticket, attempt.key->id);
  context_->send(
      {[this, ticket = attempt.ticket, input = attempt.input, stop = attempt.stop.get_token()]() -> Sequel {
        return [this, ticket, outcome = bring(*input, stop)](TimePoint) {
          fetches_.erase(ticket);
          fetched(ticket, outcome);
        };
      }});
}

void Backlog::fetched(std::uint64_t ticket, const std::variant<SynthesisNeeds, Failure>& outcome) {
  const auto found = attempts_.find(ticket);
  if (found == attempts_.end()) return;
  if (const auto* needs = std::get_if<SynthesisNeeds>(&outcome)) {
    found->second.needs = *needs;
  } else {
    end(demand_of(found->second), std::get<Failure>(outcome));
  }
}

}  // namespace proofmill
