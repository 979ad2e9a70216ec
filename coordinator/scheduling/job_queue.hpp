#pragma once

#include <array>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <unordered_map>

#include "coordinator/scheduler.hpp"

namespace proofmill::scheduling {

inline constexpr std::array priorities_downwards{Priority::critical, Priority::high, Priority::normal,
                                                 Priority::low};

[[nodiscard]] constexpr std::size_t rank(Priority priority) { return static_cast<std::size_t>(priority); }

/// The open jobs, and which of their partitions wait for a node. A job is a cursor and its exceptions, so its
/// size costs nothing.
class JobQueue {
 public:
  struct Exceptions {
    std::set<std::uint32_t> returned;  ///< Behind the cursor, but waiting.
    std::vector<std::uint32_t> gone;   ///< Ahead of it, but not waiting. The highest is first.
  };

  struct Job {
    JobSpec spec;
    Priority level{};  ///< Its priority, with what ageing has added.
    std::uint32_t cursor = 0;
    std::uint32_t waiting = 0;
    std::uint32_t running = 0;
    std::uint32_t open = 0;
    TimePoint since;  ///< When it went to the back of its line.
    std::unique_ptr<Exceptions> exceptions;
  };

  /// The jobs of one circuit and level that have partitions waiting. They take turns.
  struct Line {
    std::list<Job> jobs;
    std::uint64_t partitions = 0;
    TimePoint served;
  };

  /// None is empty.
  using Lines = std::map<CircuitId, Line>;

  /// The circuits of one level's lines, by when each was last served or began to wait.
  using WaitOrder = std::set<std::pair<TimePoint, CircuitId>>;

  void add(const JobSpec& spec, std::span<const std::uint32_t> settled, TimePoint now);
  void remove(JobId id);
  [[nodiscard]] Job* find(JobId id) const;

  [[nodiscard]] const Lines& lines(Priority level) const { return lines_[rank(level)]; }
  [[nodiscard]] const WaitOrder& wait_order(Priority level) const { return wait_orders_[rank(level)]; }

  /// The circuit's waiting partitions at this level and above.
  [[nodiscard]] std::uint64_t waiting_from(CircuitId circuit, Priority level) const;
  [[nodiscard]] bool waits_above(CircuitId circuit, Priority level) const;

  /// The next partition of a line that exists.
  PartitionId take(CircuitId circuit, Priority level, TimePoint now);

  /// Takes this partition, if it is waiting.
  bool claim(PartitionId partition);

  // For a partition that was taken.
  void put_back(PartitionId partition, TimePoint now);
  void settle(PartitionId partition);

  /// Raises the jobs that higher ones have kept waiting for `ageing`. A job that only waits its turn among
  /// its equals does not rise, or a long queue would all end up high.
  void age(Seconds ageing, TimePoint now);

  [[nodiscard]] std::optional<JobId> first_expired(TimePoint now) const;

 private:
  using Place = std::list<Job>::iterator;

  /// A job's `level` and `waiting` change only while it is parked.
  void park(Place job);
  void line_up(Place job, TimePoint now);

  [[nodiscard]] bool has_rivals(Priority level) const;

  std::unordered_map<JobId, Place> jobs_;
  std::array<Lines, 4> lines_;
  std::array<WaitOrder, 4> wait_orders_;
  std::list<Job> parked_;
  std::array<std::size_t, 4> lined_up_{};  ///< Jobs in a line, by the priority that they came with.
  std::set<std::pair<TimePoint, JobId>> deadlines_;
};

}  // namespace proofmill::scheduling
