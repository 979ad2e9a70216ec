#pragma once

#include <optional>
#include <vector>

#include "protocol/flow.hpp"
#include "protocol/priority.hpp"

namespace proofmill {

/// Holds one node to its Pace, and gathers its FlowReport. Reads no clock and does no I/O, so a node and the
/// simulator use it alike. An event about an attempt that it does not have at that stage changes nothing.
class PaceKeeper {
 public:
  PaceKeeper(unsigned devices, unsigned cores);

  void set_pace(const Pace& pace, TimePoint now);

  /// When the next synthesis may start, which may be in the past; nothing while a cap binds. A critical one
  /// starts at once, unless those that jumped the limits fill them by themselves.
  [[nodiscard]] std::optional<TimePoint> next_start(Priority priority) const;

  void synthesis_started(AttemptId attempt, CircuitId circuit, TimePoint now);

  /// It joins the queue. A warm-up included pinning, loading or compiling, and is no sample.
  void synthesis_ended(AttemptId attempt, bool warm_up, TimePoint now);

  /// It leaves the queue. Proofs may overlap on a device.
  void proof_started(AttemptId attempt, TimePoint now);

  /// `service` is the device's own time.
  void proof_ended(AttemptId attempt, Seconds service, bool warm_up, TimePoint now);

  /// It has failed or was withdrawn, at any stage.
  void abandoned(AttemptId attempt, TimePoint now);

  /// `hindrance` is memory or network, if that keeps the first of those waiting from starting.
  void set_backlog(unsigned waiting, std::optional<Limit> hindrance, TimePoint now);

  /// What has happened since the last call.
  [[nodiscard]] FlowReport take_report(TimePoint now);

 private:
  enum class Stage : std::uint8_t { synthesis, queue, device };

  struct Flight {
    AttemptId attempt{};
    CircuitPace pace;
    Stage stage = Stage::synthesis;
    bool jumped = false;     ///< It started while a cap bound.
    bool straddles = false;  ///< Its cap changed while it ran, so it measures neither.
    TimePoint since;
    double mark = 0;  ///< Its stage's integral at `since`.
  };

  /// The parts of the cap and of the limit in flight that are taken.
  struct Load {
    double synthesis = 0;
    double in_flight = 0;
  };

  [[nodiscard]] CircuitPace pace_of(CircuitId circuit) const;
  [[nodiscard]] Flight* find(AttemptId attempt, Stage stage);

  /// Null if the report is full.
  [[nodiscard]] CircuitFlow* samples_of(const CircuitPace& pace);

  void advance(TimePoint now);
  void recount();

  unsigned devices_;
  unsigned cores_;
  Pace pace_;
  TimePoint pace_arrived_;

  std::vector<Flight> flights_;
  Load load_;
  Load jumped_load_;
  std::optional<Limit> hindrance_;

  TimePoint paid_until_;  ///< When the starts so far would have ended their intervals, one after another.
  Seconds last_interval_{};

  std::optional<TimePoint> clock_;
  double concurrency_integral_ = 0;  ///< ∫ syntheses dt
  double share_integral_ = 0;        ///< ∫ (busy devices / proofs) dt
  double queue_integral_ = 0;        ///< ∫ queued dt, since the last report
  FlowReport report_;
};

}  // namespace proofmill
