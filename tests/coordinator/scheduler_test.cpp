#include "coordinator/scheduler.hpp"

#include <catch2/catch.hpp>

#include "coordinator/job_book.hpp"

namespace proofmill {

TEST_CASE("a node gets no more partitions than it has slots", "[coordinator]") {
  Scheduler scheduler;
  scheduler.add_job(JobId{0}, 5);
  REQUIRE(scheduler.dispatch().empty());
  const NodeId small = scheduler.add_node(1);
  scheduler.add_node(2);
  const auto first = scheduler.dispatch();
  REQUIRE(first.size() == 3);
  REQUIRE(std::ranges::count(first, small, &Assignment::node) == 1);
  REQUIRE(scheduler.dispatch().empty());

  REQUIRE(scheduler.end_attempt(first[1].attempt) == first[1].partition);
  const auto second = scheduler.dispatch();
  REQUIRE(second.size() == 1);
  REQUIRE(second[0].node == first[1].node);
  REQUIRE(second[0].partition.index == 3);
}

TEST_CASE("an attempt that ends twice frees one slot", "[coordinator]") {
  Scheduler scheduler;
  scheduler.add_node(1);
  scheduler.add_job(JobId{0}, 3);
  const AttemptId attempt = scheduler.dispatch().at(0).attempt;
  REQUIRE(scheduler.end_attempt(attempt));
  REQUIRE_FALSE(scheduler.end_attempt(attempt));
  REQUIRE(scheduler.dispatch().size() == 1);
}

TEST_CASE("a long batch does not block a single proof", "[coordinator]") {
  Scheduler scheduler;
  scheduler.add_job(JobId{0}, 10'000);
  scheduler.add_job(JobId{1}, 1);
  scheduler.add_node(2);
  REQUIRE(scheduler.dispatch().at(1).partition.job == JobId{1});
}

TEST_CASE("a partition keeps its first result, and a job's results come in the inputs' order",
          "[coordinator]") {
  JobBook book;
  auto input = std::make_shared<const ReadyWitness>(PublicSignals{}, PackedWitness{});
  const JobId job = book.open({CircuitId{}, {input, input}});
  REQUIRE_FALSE(book.settle({job, 1}, bad_input("first")).has_value());
  REQUIRE_FALSE(book.settle({job, 1}, bad_input("late")).has_value());
  const auto outcomes = book.settle({job, 0}, Proved{}).value_or(std::vector<Outcome>{});
  REQUIRE(outcomes.size() == 2);
  REQUIRE(std::holds_alternative<Proved>(outcomes[0]));
  REQUIRE_THROWS_WITH(unwrap(outcomes[1]), "first");
  REQUIRE(input.use_count() == 1);
  REQUIRE_FALSE(book.settle({job, 0}, Proved{}).has_value());
}

}  // namespace proofmill
