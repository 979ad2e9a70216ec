#include "coordinator/sharding/tally.hpp"

#include <algorithm>
#include <set>

#include "base/stopwatch.hpp"
#include "coordinator/expectation.hpp"
#include "proofs/groth16/partial_sum.hpp"

namespace proofmill::sharding {
namespace {

using Choice = std::vector<std::size_t>;
using Shards = std::vector<std::vector<Answer>>;

/// Each costs a verification.
constexpr std::size_t most_choices = 1'024;

/// For each shard its latest answer from any node but this one, or else its latest.
Choice avoiding(const Shards& shards, std::optional<NodeId> suspect) {
  Choice choice;
  for (const std::vector<Answer>& answers : shards) {
    const auto other = std::ranges::find_if(answers.rbegin(), answers.rend(),
                                            [&](const Answer& answer) { return answer.node != suspect; });
    const Answer& taken = other == answers.rend() ? answers.back() : *other;
    choice.push_back(static_cast<std::size_t>(std::ranges::find(answers, taken.result, &Answer::result) -
                                              answers.begin()));
  }
  return choice;
}

/// Counts through the shards' distinct answers. False after the last choice.
bool advance(Choice& choice, const Shards& shards) {
  for (std::size_t shard = 0; shard < shards.size(); ++shard) {
    const std::vector<Answer>& answers = shards[shard];
    while (++choice[shard] < answers.size()) {
      const auto answer = answers.begin() + static_cast<std::ptrdiff_t>(choice[shard]);
      if (std::ranges::find(answers, answer->result, &Answer::result) == answer) return true;
    }
    choice[shard] = 0;
  }
  return false;
}

/// The likeliest first: the latest answers, then those that clear one node, which finds a lone faulty node
/// among any number of shards, then those that nodes agree on, and then all.
std::vector<Choice> list_choices(const Shards& shards) {
  std::vector<Choice> choices;
  std::set<Choice> listed;
  const auto add = [&](const Choice& choice) {
    if (listed.insert(choice).second) choices.push_back(choice);
  };
  add(avoiding(shards, std::nullopt));
  for (const std::vector<Answer>& answers : shards) {
    for (const Answer& answer : answers) add(avoiding(shards, answer.node));
  }
  Choice choice = avoiding(shards, std::nullopt);
  for (std::size_t shard = 0; shard < shards.size(); ++shard)
    choice[shard] = find_confirmed(shards[shard]).value_or(choice[shard]);
  add(choice);
  std::ranges::fill(choice, 0);
  do {
    add(choice);
  } while (choices.size() < most_choices && advance(choice, shards));
  return choices;
}

void search(Tally& tally, const PublicSignals& signals) {
  const Stopwatch watch;
  for (Choice& choice : list_choices(tally.shards)) {
    std::vector<std::span<const std::byte>> sums;
    sums.reserve(choice.size());
    for (std::size_t shard = 0; shard < choice.size(); ++shard)
      sums.emplace_back(tally.shards[shard][choice[shard]].result);
    const auto proof = groth16::add_partial_sums(tally.curve, sums);
    const auto fault =
        proof ? tally.job->verifier->find_fault(signals, *proof) : "a partial sum is malformed";
    if (proof && !fault) {
      tally.verified = {*proof, signals, {{"add and verify", watch.elapsed_ms()}}};
      tally.chosen = std::move(choice);
      return;
    }
    if (tally.fault.empty()) tally.fault = fault.value_or("");
  }
}

}  // namespace

std::optional<std::size_t> find_confirmed(std::span<const Answer> answers) {
  for (std::size_t i = 0; i < answers.size(); ++i) {
    const auto agrees = [&](const Answer& other) {
      return other.node != answers[i].node && other.result == answers[i].result;
    };
    if (std::ranges::any_of(answers, agrees)) return i;
  }
  return std::nullopt;
}

void Tally::run() {
  try {
    const Expectation expected = job->expect(partition.index);
    const PublicSignals signals =
        expected.signals.value_or(synthesis ? synthesis->signals : shards.front().back().signals);
    if (const auto mismatch = synthesis ? find_mismatch(expected, synthesis->input, signals) : std::nullopt) {
      fault = *mismatch;
      return;
    }
    search(*this, signals);
    if (!verified) job->examine_key();
  } catch (...) {
    const Error error = current_error();
    postponed = error.kind() == ErrorKind::environment;
    fault = error.what();
  }
}

}  // namespace proofmill::sharding
