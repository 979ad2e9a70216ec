#include "protocol/pace_keeper.hpp"

#include <algorithm>
#include <utility>

namespace proofmill {
namespace {

/// n shares of 1/n may sum to a little under one.
bool is_full(double load) { return load > 1 - 1e-9; }

/// A longer interval than this is a mistake, and would idle the node until it had passed.
constexpr Seconds longest_interval{3600};

}  // namespace

PaceKeeper::PaceKeeper(unsigned devices, unsigned cores) : devices_(std::max(devices, 1U)), cores_(cores) {}

void PaceKeeper::set_pace(const Pace& pace, TimePoint now) {
  advance(now);
  pace_ = pace;
  pace_arrived_ = now;
  for (CircuitPace& circuit : pace_.circuits) {
    circuit.interval =
        circuit.interval > Seconds{} ? std::min(circuit.interval, longest_interval) : Seconds{};
    circuit.synthesis_cap = std::max(circuit.synthesis_cap, 1U);
    circuit.in_flight_limit = std::max(circuit.in_flight_limit, 1U);
  }
  for (Flight& flight : flights_) {
    const CircuitPace next = pace_of(flight.pace.circuit);
    flight.straddles |= next.synthesis_cap != flight.pace.synthesis_cap;
    flight.pace = next;
  }
  recount();
}

std::optional<TimePoint> PaceKeeper::next_start(Priority priority) const {
  const bool critical = priority == Priority::critical;
  const Load& load = critical ? jumped_load_ : load_;
  if (is_full(load.synthesis) || is_full(load.in_flight)) return std::nullopt;
  if (critical || flights_.empty()) return TimePoint{};
  return paid_until_ - last_interval_ * pace_.burst;
}

void PaceKeeper::synthesis_started(AttemptId attempt, CircuitId circuit, TimePoint now) {
  advance(now);
  const CircuitPace pace = pace_of(circuit);
  // Starts that ignored the rate leave no more debt than a full node's worth.
  const TimePoint from =
      flights_.empty() ? now : std::clamp(paid_until_, now, now + pace.interval * pace.in_flight_limit);
  paid_until_ = from + pace.interval;
  last_interval_ = pace.interval;
  flights_.push_back({.attempt = attempt,
                      .pace = pace,
                      .jumped = is_full(load_.synthesis) || is_full(load_.in_flight),
                      .since = now,
                      .mark = concurrency_integral_});
  recount();
}

void PaceKeeper::synthesis_ended(AttemptId attempt, bool warm_up, TimePoint now) {
  Flight* flight = find(attempt, Stage::synthesis);
  if (flight == nullptr) return;
  advance(now);
  if (CircuitFlow* samples = warm_up || flight->straddles ? nullptr : samples_of(flight->pace)) {
    if (samples->synthesis_cap != flight->pace.synthesis_cap) {
      samples->synthesis_cap = flight->pace.synthesis_cap;
      samples->syntheses = 0;
      samples->synthesis_time = {};
      samples->synthesis_squares = samples->concurrency = 0;
    }
    const double took = std::max((now - flight->since).count(), 0.0);
    ++samples->syntheses;
    samples->synthesis_time += Seconds{took};
    samples->synthesis_squares += took * took;
    samples->concurrency += took > 0 ? (concurrency_integral_ - flight->mark) / took : 1;
  }
  flight->stage = Stage::queue;
  recount();
}

void PaceKeeper::proof_started(AttemptId attempt, TimePoint now) {
  Flight* flight = find(attempt, Stage::queue);
  if (flight == nullptr) return;
  advance(now);
  flight->stage = Stage::device;
  flight->mark = share_integral_;
  recount();
}

void PaceKeeper::proof_ended(AttemptId attempt, Seconds service, bool warm_up, TimePoint now) {
  const Flight* flight = find(attempt, Stage::device);
  if (flight == nullptr) return;
  advance(now);
  ++report_.finished;
  if (CircuitFlow* samples = warm_up ? nullptr : samples_of(flight->pace)) {
    ++samples->proofs;
    samples->service_time += service;
    samples->device_time += Seconds{share_integral_ - flight->mark};
  }
  abandoned(attempt, now);
}

void PaceKeeper::abandoned(AttemptId attempt, TimePoint now) {
  advance(now);
  std::erase_if(flights_, [&](const Flight& flight) { return flight.attempt == attempt; });
  recount();
}

void PaceKeeper::set_backlog(unsigned waiting, std::optional<Limit> hindrance, TimePoint now) {
  advance(now);
  report_.backlog = waiting;
  hindrance_ = hindrance;
}

FlowReport PaceKeeper::take_report(TimePoint now) {
  advance(now);
  for (const Flight& flight : flights_) {
    if (CircuitFlow* samples = samples_of(flight.pace)) ++samples->in_flight;
  }
  report_.pace_issued = pace_.issued;
  report_.pace_age = pace_.issued == Seconds{} ? Seconds{} : now - pace_arrived_;
  report_.mean_queue = report_.span > Seconds{} ? queue_integral_ / report_.span.count() : report_.queued;
  queue_integral_ = 0;
  return std::exchange(report_, {.backlog = report_.backlog,
                                 .synthesising = report_.synthesising,
                                 .queued = report_.queued,
                                 .proving = report_.proving});
}

CircuitPace PaceKeeper::pace_of(CircuitId circuit) const {
  const auto listed = std::ranges::find(pace_.circuits, circuit, &CircuitPace::circuit);
  if (listed != pace_.circuits.end()) return *listed;
  const unsigned cap = cautious_cap(cores_);
  return {circuit, {}, cap, cap + queue_target_per_device * devices_};
}

PaceKeeper::Flight* PaceKeeper::find(AttemptId attempt, Stage stage) {
  const auto flight = std::ranges::find(flights_, attempt, &Flight::attempt);
  return flight != flights_.end() && flight->stage == stage ? &*flight : nullptr;
}

CircuitFlow* PaceKeeper::samples_of(const CircuitPace& pace) {
  const auto listed = std::ranges::find(report_.circuits, pace.circuit, &CircuitFlow::circuit);
  if (listed != report_.circuits.end()) return &*listed;
  if (report_.circuits.size() == max_flow_circuits) return nullptr;
  return &report_.circuits.emplace_back(
      CircuitFlow{.circuit = pace.circuit, .synthesis_cap = pace.synthesis_cap});
}

void PaceKeeper::advance(TimePoint now) {
  const TimePoint before = clock_.value_or(now);
  clock_ = std::max(before, now);
  if (now <= before) return;
  const Seconds step = now - before;
  const double busy_devices = std::min(report_.proving, devices_);
  report_.span += step;
  report_.busy += step * busy_devices / devices_;
  concurrency_integral_ += step.count() * report_.synthesising;
  queue_integral_ += step.count() * report_.queued;
  if (report_.proving > 0) share_integral_ += step.count() * busy_devices / report_.proving;

  if (report_.backlog == 0) {
    report_.held_by_no_work += step;
  } else if (hindrance_ == Limit::memory) {
    report_.held_by_memory += step;
  } else if (is_full(load_.synthesis)) {
    report_.held_by_cap += step;
  } else if (is_full(load_.in_flight)) {
    report_.held_by_in_flight += step;
  } else if (hindrance_) {
    report_.held_by_network += step;
  }
}

void PaceKeeper::recount() {
  load_ = jumped_load_ = {};
  report_.synthesising = report_.queued = report_.proving = 0;
  for (const Flight& flight : flights_) {
    if (flight.stage == Stage::device) {
      ++report_.proving;
      continue;
    }
    const bool in_synthesis = flight.stage == Stage::synthesis;
    ++(in_synthesis ? report_.synthesising : report_.queued);
    const Load share{in_synthesis ? 1.0 / flight.pace.synthesis_cap : 0, 1.0 / flight.pace.in_flight_limit};
    load_.synthesis += share.synthesis;
    load_.in_flight += share.in_flight;
    if (flight.jumped) {
      jumped_load_.synthesis += share.synthesis;
      jumped_load_.in_flight += share.in_flight;
    }
  }
}

}  // namespace proofmill
