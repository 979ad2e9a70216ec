#include "worker/keys/placing.hpp"

#include <future>

namespace proofmill {
namespace {

struct Loaded {
  std::shared_ptr<Engine> engine;
  std::unique_ptr<Prover> prover;
};

Placement place_on(const std::shared_ptr<Engine>& engine, const std::shared_ptr<const groth16::AnyKey>& key,
                   KeyUse use) {
  try {
    // A count of its own shows whether this engine keeps the key.
    const std::shared_ptr<const groth16::AnyKey> lent(std::make_shared<std::shared_ptr<const void>>(key),
                                                      key.get());
    const auto loaded = std::make_shared<Loaded>(Loaded{engine, engine->load(lent, use)});
    return {.prover = {loaded, loaded->prover.get()}, .keeps_host_copy = lent.use_count() > 1};
  } catch (...) {
    return {.failure = key_failure()};
  }
}

}  // namespace

std::vector<Placement> place_key(std::span<const std::shared_ptr<Engine>> engines,
                                 const std::shared_ptr<const groth16::AnyKey>& key, KeyUse use,
                                 bool only_whole) {
  try {
    const auto has_room = [&](const auto& engine) { return engine->has_room_for(*key); };
    if (only_whole && !std::ranges::all_of(engines, has_room)) return {};
    std::vector<std::future<Placement>> others;
    for (const auto& engine : engines.subspan(1))
      others.push_back(std::async(std::launch::async, place_on, engine, key, use));
    std::vector<Placement> placements{place_on(engines.front(), key, use)};
    for (auto& other : others) placements.push_back(other.get());
    return placements;
  } catch (...) {
    return {engines.size(), Placement{.failure = key_failure()}};
  }
}

}  // namespace proofmill
