#include "coordinator/scheduling/workload.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "coordinator/scheduling/job_queue.hpp"

namespace proofmill::scheduling {
namespace {

// First guesses, which serve until a node has measured the circuit.
constexpr Seconds least_stage_time{0.002};
constexpr Seconds card_time_per_row{20e-9};
constexpr Seconds core_time_per_row{40e-6};
constexpr Seconds synthesis_time_per_row{200e-9};
constexpr double fetched_bytes_per_second = 500e6;
constexpr double loaded_bytes_per_second = 1e9;

constexpr double most_overrun = 10;

/// As many as the pacer keeps a forecast for.
constexpr std::size_t most_recent_circuits = max_flow_circuits;

/// A node is not trusted to bound what it adds from one report to the next.
constexpr std::size_t most_pinned_keys = 100'000;

/// Two lanes, and one partition that the host is finishing.
constexpr unsigned partitions_on_a_device = 3;

std::uint32_t held_from(const Berth& berth, Priority level) {
  return std::accumulate(berth.held.begin() + static_cast<std::ptrdiff_t>(rank(level)), berth.held.end(), 0U);
}

Ratios ratios_of(const Speed& measured, const Speed& guessed) {
  return {measured.card_period / guessed.card_period, measured.synthesis_period / guessed.synthesis_period,
          measured.latency / guessed.latency};
}

Speed scaled(const Speed& speed, const Ratios& ratios) {
  return {speed.card_period * ratios[0], speed.synthesis_period * ratios[1], speed.latency * ratios[2]};
}

/// A mean that one wild sample moves little.
class GeometricMean {
 public:
  void add(const Ratios& ratios) {
    for (std::size_t i = 0; i < logs_.size(); ++i) logs_[i] += std::log(ratios[i]);
    ++count_;
  }

  /// With `ones` further samples of one.
  [[nodiscard]] std::optional<Ratios> value(double ones = 0) const {
    if (count_ == 0) return std::nullopt;
    const double count = count_ + ones;
    return Ratios{std::exp(logs_[0] / count), std::exp(logs_[1] / count), std::exp(logs_[2] / count)};
  }

 private:
  Ratios logs_{};
  unsigned count_ = 0;
};

}  // namespace

void Workload::reset(NodeFacts facts) {
  facts_ = std::move(facts);
  round_trip_ = {};
  for (auto& [id, berth] : berths_) {
    berth = {
        .circuit = berth.circuit, .window = berth.window, .speed = berth.speed, .forecast = berth.forecast};
  }
}

void Workload::note_forecast(const Forecast& forecast, const std::map<CircuitId, Circuit>& circuits,
                             TimePoint now) {
  round_trip_ = forecast.round_trip;
  for (const CircuitForecast& entry : forecast.circuits) {
    const auto circuit = circuits.find(entry.circuit);
    if (circuit == circuits.end()) continue;
    Berth& known = berth(circuit->second);
    known.forecast.depth = entry.depth;
    if (entry.speed) known.forecast.speed = entry.speed;
    refresh(known, circuit->second, now);
  }
}

void Workload::note_keys(const NodeReport& report, const std::map<CircuitId, Circuit>& circuits,
                         TimePoint now) {
  const std::size_t pinned_before = pinned_keys_.size();
  if (!report.only_key_changes) {
    pinned_keys_.clear();
    for (auto& [id, berth] : berths_) berth.tier.reset();
  }
  for (const CircuitId id : report.dropped_keys) {
    pinned_keys_.erase(id);
    if (const auto known = berths_.find(id); known != berths_.end()) known->second.tier.reset();
  }
  for (const KeyState& key : report.keys) {
    if (!key.pinned) pinned_keys_.erase(key.circuit);
    if (key.pinned && pinned_keys_.size() < most_pinned_keys) pinned_keys_.insert(key.circuit);
    if (const auto circuit = circuits.find(key.circuit); circuit != circuits.end())
      note_key(key, circuit->second, now);
  }
  // What did not fit beside a pinned key may fit once that is let go.
  if (pinned_keys_.size() >= pinned_before) return;
  for (auto& [id, berth] : berths_) berth.too_large.reset();
}

void Workload::note_key(const KeyState& key, const Circuit& circuit, TimePoint now) {
  Berth& known = berth(circuit);
  known.tier = key.tier;
  if (key.load_time > Seconds{}) known.load_time = std::min(key.load_time, Seconds{3600});
  const bool under_way = key.tier == KeyTier::fetching || key.tier == KeyTier::loading;
  if (under_way && !attempts_.empty() && attempts_.begin()->second.circuit == key.circuit)
    oldest_since_ = now;
}

void Workload::note_proof(const Circuit& circuit, const Attempt& attempt, TimePoint now) {
  if (!attempt.assigned) return;
  Berth& known = berth(circuit);
  const Seconds took = std::max(now - *attempt.assigned, Seconds{1e-6});
  const Seconds gap = std::clamp(now - std::exchange(last_proof_, now), Seconds{1e-6}, took);
  known.gap += (gap - known.gap) * (known.quickest ? 0.25 : 1);
  known.quickest = std::min(known.quickest.value_or(took), took);
  known.recent_proofs =
      1 + known.recent_proofs * std::exp(-std::abs((now - known.last_proof) / horizon(known)));
  known.last_proof = now;
  known.tier = KeyTier::card;
  refresh(known, circuit, now);
}

void Workload::note_overtaken(const Circuit& circuit, AttemptId id, TimePoint now) {
  const Attempt& attempt = attempts_.at(id);
  Berth& known = berth(circuit);
  if (!attempt.assigned || now <= attempt.due || known.quickest || !knows_speed(circuit)) return;
  // It is taken to have been halfway.
  known.overrun =
      std::clamp(2 * ((now - *attempt.assigned) / estimate(circuit).latency), known.overrun, most_overrun);
  refresh(known, circuit, now);
}

void Workload::forget(CircuitId circuit) {
  std::erase_if(recent_, [&](const Berth* berth) { return berth->circuit == circuit; });
  berths_.erase(circuit);
}

void Workload::pool_estimates(std::span<Workload* const> nodes, std::map<CircuitId, Circuit>& circuits,
                              TimePoint now) {
  struct Pool {
    GeometricMean ratios;
    std::vector<Seconds> load_times;
  };
  std::map<CircuitId, Pool> pools;
  for (const Workload* node : nodes) {
    for (const Berth* recent : node->recent_) {
      const Berth& berth = *recent;
      Pool& pool = pools[berth.circuit];
      const Speed guessed = scaled(node->guess(circuits.at(berth.circuit)), node->ratios_);
      if (berth.forecast.speed) pool.ratios.add(ratios_of(*berth.forecast.speed, guessed));
      if (berth.load_time > Seconds{}) pool.load_times.push_back(berth.load_time);
    }
  }
  for (auto& [id, pool] : pools) {
    Circuit& circuit = circuits.at(id);
    if (const auto ratios = pool.ratios.value()) circuit.ratios = ratios;
    if (pool.load_times.empty()) continue;
    const auto median = pool.load_times.begin() + (std::ssize(pool.load_times) - 1) / 2;
    std::ranges::nth_element(pool.load_times, median);
    circuit.load_time = *median;
  }
  for (Workload* node : nodes) {
    GeometricMean own;
    for (const Berth* recent : node->recent_) {
      const Berth& berth = *recent;
      const Circuit& circuit = circuits.at(berth.circuit);
      if (!berth.forecast.speed || !circuit.ratios) continue;
      own.add(ratios_of(*berth.forecast.speed, scaled(node->guess(circuit), *circuit.ratios)));
    }
    // The pull towards one keeps the nodes' ratios and the circuits' from drifting apart together.
    node->ratios_ = own.value(0.05).value_or(node->ratios_);
    for (Berth* berth : node->recent_) node->refresh(*berth, circuits.at(berth->circuit), now);
  }
}

void Workload::hold(AttemptId id, Attempt attempt, const Circuit& circuit, TimePoint now) {
  Berth& known = berth(circuit);
  mark_recent(known);
  attempt.assigned = now;
  attempt.due = finish(circuit, attempt.priority, now) - lateness(now);
  known.key_due = now + key_wait(circuit, now);
  ++known.held[rank(attempt.priority)];
  last_due_ = attempt.due;
  if (attempts_.empty()) oldest_since_ = now;
  attempts_.emplace(id, attempt);
}

Attempt Workload::release(AttemptId id, TimePoint now) {
  if (attempts_.begin()->first == id) oldest_since_ = now;
  const Attempt attempt = attempts_.extract(id).mapped();
  if (const auto known = berths_.find(attempt.circuit); known != berths_.end())
    --known->second.held[rank(attempt.priority)];
  return attempt;
}

Berth& Workload::berth(const Circuit& circuit) {
  const auto [entry, is_new] = berths_.try_emplace(circuit.id);
  Berth& known = entry->second;
  if (is_new) {
    known.circuit = circuit.id;
    refresh(known, circuit, known.last_proof);
    mark_recent(known);
  }
  return known;
}

void Workload::mark_recent(Berth& berth) {
  if (std::ranges::find(recent_, &berth) != recent_.end()) return;
  while (recent_.size() >= most_recent_circuits) {
    const auto idle =
        std::ranges::find_if(recent_, [](const Berth* one) { return held_from(*one, Priority::low) == 0; });
    if (idle == recent_.end()) break;
    recent_.erase(idle);
  }
  recent_.push_back(&berth);
}

const Berth* Workload::find(CircuitId circuit) const {
  const auto known = berths_.find(circuit);
  return known == berths_.end() ? nullptr : &known->second;
}

bool Workload::fits(const Circuit& circuit) const {
  if (const Berth* known = find(circuit.id); known != nullptr && known->too_large) return false;
  return facts_.takes(circuit.cost.name);
}

double Workload::load(Priority level) const {
  double load = 0;
  for (const Berth* berth : recent_) load += held_from(*berth, level) / berth->window;
  return load;
}

Speed Workload::speed(const Circuit& circuit) const {
  const Berth* known = find(circuit.id);
  return known != nullptr ? known->speed : estimate(circuit);
}

bool Workload::knows_speed(const Circuit& circuit) const {
  const Berth* known = find(circuit.id);
  return circuit.ratios || (known != nullptr && (known->forecast.speed || known->quickest));
}

Seconds Workload::load_time(const Circuit& circuit) const {
  const Berth* known = find(circuit.id);
  const std::optional<KeyTier> tier = known != nullptr ? known->tier : std::nullopt;
  if (tier == KeyTier::card || (tier == KeyTier::host && !has_card())) return {};
  Seconds whole = known != nullptr && known->load_time > Seconds{} ? known->load_time : circuit.load_time;
  if (whole == Seconds{})
    whole = Seconds{static_cast<double>(circuit.cost.key_bytes) / loaded_bytes_per_second};
  return tier == KeyTier::host ? whole / 2 : whole;
}

Seconds Workload::key_wait(const Circuit& circuit, TimePoint now) const {
  const Berth* known = find(circuit.id);
  Seconds wait = load_time(circuit);
  if (known == nullptr || !known->tier || known->tier == KeyTier::fetching) {
    wait += Seconds{static_cast<double>(circuit.cost.key_bytes) / fetched_bytes_per_second};
  }
  const bool under_way = known != nullptr && held_from(*known, Priority::low) > 0;
  return under_way ? std::clamp(known->key_due - now, Seconds{}, wait) : wait;
}

Seconds Workload::ahead(Priority level) const {
  Seconds time{};
  for (const Berth* berth : recent_) time += berth->speed.period() * held_from(*berth, level);
  return time;
}

TimePoint Workload::finish(const Circuit& circuit, Priority level, TimePoint now) const {
  const Seconds ahead = this->ahead(level);
  const Speed own = speed(circuit);
  const Seconds alone = round_trip_ + key_wait(circuit, now) + own.latency;
  if (ahead == Seconds{}) return now + alone + lateness(now);
  // What is ahead takes `ahead` if it already fills the pipeline, and `alone` more if it has only just come.
  const TimePoint free = std::clamp(last_due_, now + ahead, now + ahead + alone);
  return std::max(now + alone, free + own.period()) + lateness(now);
}

Seconds Workload::lateness(TimePoint now) const {
  return attempts_.empty() ? Seconds{} : std::max(now - attempts_.begin()->second.due, Seconds{});
}

bool Workload::has_card() const { return !facts_.devices.empty() && facts_.devices.front().memory_bytes > 0; }

Speed Workload::guess(const Circuit& circuit) const {
  const auto rows = static_cast<double>(circuit.cost.domain);
  const unsigned cores = std::max(facts_.cores, 1U);
  const Seconds proof =
      least_stage_time + rows * (has_card() ? card_time_per_row : core_time_per_row / cores);
  const Seconds synthesis = least_stage_time + rows * synthesis_time_per_row;
  const auto devices = static_cast<double>(std::max<std::size_t>(facts_.devices.size(), 1));
  return {proof / devices, synthesis / cautious_cap(cores), synthesis + proof};
}

Speed Workload::estimate(const Circuit& circuit) const {
  return scaled(scaled(guess(circuit), circuit.ratios.value_or(Ratios{1, 1, 1})), ratios_);
}

/// The backlog holds this much work: a round trip to refill it, as much twice more so that a window that is
/// too small grows, and a margin for a busy coordinator.
Seconds Workload::horizon(const Berth& berth) const {
  const Seconds round_trip =
      round_trip_ > Seconds{} ? round_trip_ : std::min(berth.quickest.value_or(Seconds{}), Seconds{0.5});
  return 3 * round_trip + Seconds{0.05};
}

void Workload::refresh(Berth& berth, const Circuit& circuit, TimePoint now) const {
  const Seconds span = horizon(berth);
  double backlog = berth.recent_proofs * std::exp(-std::abs((now - berth.last_proof) / span));
  if (berth.forecast.speed) {
    berth.speed = *berth.forecast.speed;
    backlog = std::max(backlog, span / berth.speed.period());
  } else {
    const double overrun = berth.quickest ? 1 : berth.overrun;
    berth.speed = scaled(estimate(circuit), {overrun, overrun, overrun});
    if (berth.quickest && !circuit.ratios) berth.speed = {berth.gap, berth.gap, *berth.quickest};
  }
  const auto devices = static_cast<double>(std::max<std::size_t>(facts_.devices.size(), 1));
  const double cautious =
      cautious_cap(facts_.cores) + (queue_target_per_device + partitions_on_a_device) * devices;
  const double depth = berth.forecast.depth > 0 ? berth.forecast.depth : cautious;
  berth.window = std::min(depth + 1 + std::floor(backlog), max_window);
}

}  // namespace proofmill::scheduling
