#include "coordinator/dispatcher.hpp"

#include <algorithm>

#include "coordinator/sharding/sharder.hpp"

namespace proofmill {
namespace {

constexpr JobId test_job{0};
constexpr std::uint64_t test_attempt_bit = std::uint64_t{1} << 63;
constexpr Seconds audit_pause{1};
constexpr std::size_t max_traces = 20'000;

}  // namespace

Dispatcher::Dispatcher(Options options, Outlet& outlet)
    : options_(std::move(options)),
      outlet_(outlet),
      scheduler_(options_.limits, options_.first_attempt),
      sharder_(std::make_unique<sharding::Sharder>(scheduler_, options_.first_attempt)) {}

Dispatcher::~Dispatcher() = default;

void Dispatcher::drop_slices(CircuitId circuit) { sharder_->drop_slices(circuit); }

void Dispatcher::remove_circuit(CircuitId circuit) {
  drop_slices(circuit);
  scheduler_.remove_circuit(circuit);
  outlet_.removed(circuit);
}

void Dispatcher::open_job(std::shared_ptr<const OpenJob> job, std::span<const std::uint32_t> settled,
                          TimePoint now) {
  const JobSpec spec = job->spec;
  if (!sharder_->take_job(job, settled, now)) scheduler_.add_job(spec, settled, now);
  jobs_.emplace(spec.id, Entry{std::move(job), spec.partitions - static_cast<std::uint32_t>(settled.size())});
}

void Dispatcher::cancel_job(JobId job, TimePoint now) {
  sharder_->cancel_job(job, now);
  scheduler_.cancel_job(job, now);
  jobs_.erase(job);
  started_.erase(job);
}

void Dispatcher::node_joined(NodeId node, const NodeFacts& facts, std::span<const HeldAttempt> held,
                             TimePoint now) {
  Node& entry = nodes_[node];
  entry = {std::max(1U, static_cast<std::uint32_t>(facts.devices.size())), entry.drained};
  end_test(node, false, now);
  scheduler_.set_draining(node, entry.drained, now);
  scheduler_.node_joined(node, facts, held, now);
}

void Dispatcher::node_reported(NodeId node, const NodeReport& report, TimePoint now) {
  Node& entry = nodes_[node];
  entry.keys.apply(report);
  entry.report = report;
  entry.report.keys.clear();
  scheduler_.node_reported(node, report, now);
}

void Dispatcher::node_forecast(NodeId node, const Forecast& forecast, TimePoint now) {
  nodes_[node].forecast = forecast;
  scheduler_.node_forecast(node, forecast, now);
}

void Dispatcher::node_leaving(NodeId node, TimePoint now) {
  nodes_[node].leaving = true;
  scheduler_.set_draining(node, true, now);
}

void Dispatcher::node_left(NodeId node, TimePoint now) {
  tests_.erase(node);
  scheduler_.node_left(node, now);
}

void Dispatcher::set_draining(NodeId node, bool draining, TimePoint now) {
  nodes_[node].drained = draining;
  scheduler_.set_draining(node, draining || nodes_[node].leaving, now);
}

void Dispatcher::remove_node(NodeId node, TimePoint now) {
  tests_.erase(node);
  nodes_.erase(node);
  scheduler_.remove_node(node, now);
  outlet_.removed(node);
}

void Dispatcher::attempt_ended(NodeId node, AttemptResult result, const Digest& input, TimePoint now) {
  if (result.partition.job == test_job) {
    test_answered(node, std::move(result), now);
    return;
  }
  if (result.ending == Ending::proved) {
    if (traces_.size() == max_traces) traces_.pop_front();
    traces_.push_back({node, result.trace});
  }
  if (!scheduler_.attempt_ended(node, result, now)) return;
  if (const auto found = jobs_.find(result.partition.job); found != jobs_.end()) {
    queue_audit({node, found->second.job, std::move(result), input});
  } else {
    sharder_->answered(node, std::move(result), input, now);
  }
}

Dispatcher::AuditQueue& Dispatcher::queue_of(const Audit& audit) {
  return audit.job->spec.priority == Priority::critical ? critical_audits_ : audits_;
}

void Dispatcher::queue_audit(Audit audit) {
  AuditQueue& queue = queue_of(audit);
  queue.waiting.push_back(std::move(audit));
}

void Dispatcher::send_batches(AuditQueue& queue, unsigned most) {
  for (; queue.batches_out < most && !queue.waiting.empty(); ++queue.batches_out) {
    outlet_.verify(
        [batch = take_batch(queue.waiting)]() mutable -> DispatcherErrand {
          verify_batch(batch);
          return [batch = std::move(batch)](Dispatcher& dispatcher, TimePoint then) mutable {
            dispatcher.audited(std::move(batch), then);
          };
        },
        &queue == &critical_audits_);
  }
}

void Dispatcher::audited(std::vector<Audit> batch, TimePoint now) {
  --queue_of(batch.front()).batches_out;
  for (Audit& audit : batch) {
    AttemptResult& result = audit.result;
    if (std::exchange(audit.trouble, std::nullopt)) {
      postponed_.emplace_back(now + audit_pause, std::move(audit));
    } else if (audit.job->spec.id == test_job) {
      test_audited(audit, now);
    } else if (scheduler_.proof_judged(audit.node, result.attempt, audit.fault, now)) {
      settle({result.partition,
              {audit.node},
              Verified{std::move(result.proof), std::move(result.signals), std::move(result.trace.phases)}});
    }
  }
}

void Dispatcher::settle(Settled settled) {
  const auto found = jobs_.find(settled.partition.job);
  if (found == jobs_.end()) return;
  // A damaged key makes a good witness look wrong.
  if (auto* error = std::get_if<Error>(&settled.outcome);
      error != nullptr && error->kind() == ErrorKind::rejected)
    *error = found->second.job->key_damage().value_or(*error);
  if (--found->second.left == 0) {
    started_.erase(found->first);
    jobs_.erase(found);
  }
  outlet_.settled(std::move(settled));
}

void Dispatcher::step(TimePoint now) {
  for (auto test = tests_.begin(); test != tests_.end();) {
    const auto& [node, state] = *test++;
    if (now > state.deadline) end_test(node, false, now);
  }
  sharder_->step(nodes_.size(), now);
  for (const Decision& decision : scheduler_.decide(now)) {
    std::visit([&](const auto& typed) { act(typed, now); }, decision);
  }
  pass_on_sharded();
  for (; !postponed_.empty() && postponed_.front().first <= now; postponed_.pop_front())
    queue_audit(std::move(postponed_.front().second));
  send_batches(critical_audits_, options_.verifiers);
  send_batches(audits_, options_.verifiers);
}

void Dispatcher::pass_on_sharded() {
  sharding::News news = sharder_->take_news();
  for (Settled& settled : news.settled) settle(std::move(settled));
  for (const JobId job : news.expired) act(decision::Expire{job}, {});
  for (const CircuitId slice : news.dropped) {
    for (const auto& [node, state] : nodes_) outlet_.evict(node, slice);
    outlet_.removed(slice);
  }
  for (sharding::Tally& tally : news.tallies) {
    const bool is_critical = tally.job->spec.priority == Priority::critical;
    outlet_.verify(
        [tally = std::move(tally)]() mutable -> DispatcherErrand {
          tally.run();
          return [tally = std::move(tally)](Dispatcher& dispatcher, TimePoint now) {
            dispatcher.sharder_->tallied(tally, now);
          };
        },
        is_critical);
  }
}

void Dispatcher::act(const decision::Assign& assign, TimePoint /*now*/) {
  const auto found = jobs_.find(assign.partition.job);
  const auto job = found != jobs_.end() ? found->second.job : sharder_->find_piece(assign.partition.job);
  if (!job) return;
  if (found != jobs_.end()) started_.insert(found->first);
  outlet_.assign(assign.node,
                 {assign.attempt, assign.partition, job->spec.circuit, assign.priority, job->name}, job);
}

void Dispatcher::act(const decision::Withdraw& withdraw, TimePoint /*now*/) { outlet_.withdraw(withdraw); }

void Dispatcher::act(const decision::Fail& fail, TimePoint now) {
  const auto found = jobs_.find(fail.partition.job);
  if (found == jobs_.end()) {
    sharder_->piece_failed(fail.partition.job, fail.cause, now);
  } else if (!sharder_->take_oversized(found->second.job, fail.partition.index, now)) {
    settle({fail.partition, {}, fail.cause});
  }
}

void Dispatcher::act(const decision::Expire& expire, TimePoint /*now*/) {
  if (jobs_.erase(expire.job) == 0) return;
  started_.erase(expire.job);
  outlet_.expired(expire.job);
}

void Dispatcher::act(const decision::NodeChanged& change, TimePoint /*now*/) {
  if (change.state == NodeState::lost) tests_.erase(change.node);
  outlet_.node_changed(change);
}

void Dispatcher::act(const decision::Test& test, TimePoint now) {
  const std::uint32_t devices = nodes_[test.node].devices;
  Test& state = tests_[test.node] = {options_.make_test(devices), {}, devices, now + options_.limits.stall};
  for (std::uint32_t device = 0; device < devices; ++device) {
    const AttemptId attempt{test_attempt_bit | (options_.first_attempt + test_attempts_++)};
    state.unanswered.emplace(attempt, device);
    outlet_.assign(
        test.node,
        {attempt, {test_job, device}, state.job->spec.circuit, Priority::critical, state.job->name, device},
        state.job);
  }
}

void Dispatcher::test_answered(NodeId node, AttemptResult result, TimePoint now) {
  const auto test = tests_.find(node);
  // A node that is stopping gives everything back. If it then stays, the test's deadline passes.
  if (test == tests_.end() || (result.ending == Ending::returned && !result.error)) return;
  const auto asked = test->second.unanswered.extract(result.attempt);
  if (!asked) return;
  if (result.ending != Ending::proved || result.partition.index != asked.mapped()) {
    end_test(node, false, now);
    return;
  }
  queue_audit({node, test->second.job, std::move(result)});
}

void Dispatcher::test_audited(const Audit& audit, TimePoint now) {
  const auto test = tests_.find(audit.node);
  if (test == tests_.end() || test->second.job != audit.job) return;
  const bool right = !audit.fault;
  if (!right || --test->second.unverified == 0) end_test(audit.node, right, now);
}

void Dispatcher::end_test(NodeId node, bool passed, TimePoint now) {
  const auto test = tests_.extract(node);
  if (!test) return;
  for (const auto& [attempt, device] : test.mapped().unanswered) outlet_.withdraw({node, attempt});
  scheduler_.test_judged(node, passed, now);
}

LiveView Dispatcher::view() const {
  LiveView view;
  for (const auto& [id, node] : nodes_) {
    LiveView::Node& shown = view.nodes[id] = {scheduler_.standing(id), node.forecast, node.report};
    shown.report.keys = node.keys.all();
  }
  for (const JobId job : started_) view.running.emplace(job, scheduler_.running(job));
  for (const auto& [job, count] : sharder_->running()) view.running[job] += count;
  view.slices = sharder_->slices();
  return view;
}

}  // namespace proofmill
