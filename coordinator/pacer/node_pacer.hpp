#pragma once

#include <array>

#include "coordinator/pacer/cap_climber.hpp"
#include "coordinator/pacer/pacer.hpp"
#include "coordinator/pacer/queue_control.hpp"

namespace proofmill {

/// Decides how fast one node is fed: at the rate that its devices' own service time allows, corrected by the
/// depth of its queue, and within a cap on concurrent syntheses.
class NodePacer {
 public:
  NodePacer(unsigned devices, unsigned cores);

  [[nodiscard]] bool is_for(unsigned devices, unsigned cores) const;
  [[nodiscard]] Pacer::Advice observe(const FlowReport& untrusted, TimePoint now);
  void forget(CircuitId circuit);

 private:
  /// A plain mean of the first samples, and then a moving one.
  struct Mean {
    Seconds value{};
    double samples = 0;

    void add(Seconds sum, double count);
  };

  struct CircuitState {
    CircuitId id{};
    CapClimber climber;
    TimePoint used;
    Mean service;      ///< A device's own time.
    Mean device_time;  ///< What a proof keeps a device for.
    Mean synthesis;
  };

  [[nodiscard]] CircuitState& state_of(CircuitId circuit, TimePoint now);
  [[nodiscard]] Seconds card_period(const CircuitState& circuit) const;
  void learn(const FlowReport& flow, TimePoint now);
  void steer(const FlowReport& flow);
  void explain(const FlowReport& flow, Seconds period);
  void advise(const CircuitState& circuit, Pacer::Advice& advice) const;

  unsigned devices_;
  unsigned cores_;
  double target_;
  std::vector<CircuitState> circuits_;  ///< At most `max_flow_circuits`.
  QueueControl control_;

  Seconds round_trip_{};
  unsigned lanes_;  ///< The most proofs that have been seen on the devices at once.
  double rate_ = 0;
  std::array<double, limit_names.size()> limited_{};  ///< The part of recent time that each Limit took.
};

}  // namespace proofmill
