#include "worker/keys/key_cache.hpp"

#include "base/assert.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "worker/host/host_memory.hpp"
#include "worker/keys/device_loading.hpp"
#include "worker/keys/optimisation_run.hpp"
#include "worker/keys/prepared_store.hpp"

namespace proofmill {
namespace {

using Step = CachedKey::Step;

/// Beyond this many, circuits whose keys are not in memory are forgotten.
constexpr std::size_t max_remembered = 1024;

/// The result of a reading task. Its continuation moves the key out, so that only the cache holds it.
struct Reading {
  std::shared_ptr<const HostKey> key;

  std::optional<Failure> failure;
  Seconds time{};
};

bool has_failed(const Placement& placement) { return placement.failure.has_value(); }

std::optional<KeyTier> tier_of(const CachedKey& key, bool has_card) {
  if (key.is_loaded()) return has_card ? KeyTier::card : KeyTier::host;
  if (key.step == Step::reading || key.step == Step::placing) return KeyTier::loading;
  if (key.host_copy) return KeyTier::host;
  if (key.on_disk) return KeyTier::disk;
  return key.step == Step::fetching ? std::optional(KeyTier::fetching) : std::nullopt;
}

LoadProgress progress_of(const CachedKey& key) {
  if (key.step == Step::placing) return {"placing the key on the devices"};
  if (key.optimisation.run && key.step != Step::reading)
    return {"optimising the key", key.optimisation.run->percent()};
  if (key.step != Step::reading) return {};
  if (key.prepared) return {"reading the prepared key"};
  return key.source->progress().value_or(LoadProgress{"reading the key"});
}

Optimisation optimisation_of(const CachedKey& key) {
  if (key.source->optimiser() == nullptr)
    return key.optimisation.in_use ? Optimisation::done : Optimisation::none;
  if (key.optimisation.failed) return Optimisation::failed;
  if (key.optimisation.wanted) return Optimisation::pending;
  return key.optimisation.in_use ? Optimisation::done : Optimisation::possible;
}

bool is_being_optimised(const CachedKey& key) { return key.optimisation.step != KeyOptimisation::Step::none; }

/// A slice's downloaded ranges are in a temporary file that its source holds until the slice is read. If no
/// attempt waits for it any more, the entry is dropped to free that file.
bool is_unread_slice(const CachedKey& key) {
  return key.facts().device && !key.host_copy && !key.is_loaded() &&
         (key.readable ? !key.prepared : key.stop_fetch.stop_requested());
}

}  // namespace

KeyCache::KeyCache(NodeContext& context)
    : context_(&context),
      store_(std::make_shared<PreparedStore>(context.setup.prepared_folder, context.setup.prepared_bytes)) {}

KeyCache::~KeyCache() {
  stop_saving_.request_stop();
  for (auto& [id, key] : keys_) {
    key.stop_fetch.request_stop();
    if (key.optimisation.run) key.optimisation.run->request_stop();
  }
}

CachedKey& KeyCache::enter(CircuitId id, std::shared_ptr<const CircuitSource> source) {
  if (!keys_.contains(id) && keys_.size() >= max_remembered) forget_oldest();
  CachedKey& key = keys_[id];
  key.id = id;
  // Keep a source that has fetched its key. Otherwise take the newest, which is the likeliest to work.
  if (!key.readable && !key.is_loaded() && key.step == Step::none) {
    key.source = std::move(source);
    update_sizes(key);
  }
  return key;
}

void KeyCache::fetch(CachedKey& key) {
  PM_ASSERT(key.step == Step::none);
  key.step = Step::fetching;
  key.stop_fetch = {};
  context_->send({[&key, source = key.source, store = store_, stop = key.stop_fetch.get_token(),
                   skip_prepared = key.prepared_is_damaged,
                   skip_optimised = key.optimisation.damaged]() -> Continuation {
    const bool has_forms = source->optimiser() != nullptr || !source->facts().whole_fingerprint.empty();
    const auto has = [&](StoredForm form) { return has_forms && store->contains(source->facts(), form); };
    const bool optimised = !skip_optimised && has(StoredForm::optimised);
    const bool interrupted = !optimised && has(StoredForm::checkpoint);
    const bool prepared = optimised || (!skip_prepared && store->contains(source->facts()));
    std::optional<Failure> failure;
    try {
      if (!prepared) source->fetch(stop);
    } catch (...) {
      failure = key_failure();
    }
    return [&key, prepared, optimised, interrupted, failure](TimePoint) {
      key.step = Step::none;
      if (key.stop_fetch.stop_requested()) return;
      key.failure = failure;
      key.prepared = prepared;
      key.optimisation.stored = optimised;
      key.optimisation.wanted |= interrupted;
      key.readable = key.on_disk = !failure;
    };
  }});
}

void KeyCache::read(CachedKey& key) {
  PM_ASSERT(key.step == Step::none && key.readable && !key.host_copy);
  key.step = Step::reading;
  context_->warm_ups.begin();
  context_->send(
      {[this, &key, source = key.source, store = store_, prepared = key.prepared,
        form = key.optimisation.stored ? StoredForm::optimised : StoredForm::ordinary]() -> Continuation {
        const auto reading = std::make_shared<Reading>();
        const TimePoint start = steady_now();
        try {
          reading->key = prepared ? store->read(*source, form) : source->read_key();
        } catch (...) {
          reading->failure = key_failure();
        }
        return_freed_memory();
        reading->time = steady_now() - start;
        return [this, &key, reading](TimePoint) {
          context_->warm_ups.end();
          key.step = Step::none;
          key.failure = reading->failure;
          key.host_copy = std::move(reading->key);
          KeyOptimisation& optimisation = key.optimisation;
          optimisation.in_use = optimisation.stored && key.host_copy;
          if (!optimisation.stored) {
            key.prepared_is_damaged = key.prepared && !key.host_copy;
          } else if (!key.host_copy) {
            optimisation.damaged = optimisation.wanted = true;
          }
          if (!key.host_copy) {
            key.readable = key.on_disk = false;
            return;
          }
          ++(key.prepared ? counts_.prepared_reads : counts_.reads);
          key.read_time = reading->time;
          update_sizes(key);
          if (!key.prepared && store_->takes(key.facts())) save(key);
        };
      }});
}

void KeyCache::save(CachedKey& key) {
  key.saving = true;
  context_->send({[&key, source = key.source, store = store_, copy = key.host_copy,
                   stop = stop_saving_.get_token()]() -> Continuation {
    store->write(*source, *copy, stop);
    return [&key](TimePoint) { key.saving = false; };
  }});
}

void KeyCache::place(CachedKey& key) {
  PM_ASSERT(key.step == Step::none && key.host_copy && !key.is_loaded() && can_place());
  const bool only_whole = std::ranges::any_of(
      keys_, [](const auto& other) { return other.second.is_loaded() && other.second.is_evictable(); });
  key.step = Step::placing;
  ++card_tasks_;
  context_->warm_ups.begin();
  context_->send({[this, &key, engines = context_->setup.engines, copy = key.host_copy, facts = key.facts(),
                   only_whole]() -> Continuation {
    const TimePoint start = steady_now();
    const auto placements =
        std::make_shared<std::vector<Placement>>(place_key(engines, copy, facts, only_whole));
    const bool failed = std::ranges::any_of(*placements, has_failed);
    return_freed_memory();
    return [this, &key, placements, fault = failed ? find_fault(engines) : std::nullopt,
            time = steady_now() - start](TimePoint now) {
      context_->warm_ups.end();
      context_->note_fault(fault);
      --card_tasks_;
      key.step = Step::none;
      key.lacks_card_space = placements->empty();
      if (key.lacks_card_space) return;
      key.load_time = key.read_time + time;
      placed(key, std::move(*placements), now);
    };
  }});
}

void KeyCache::placed(CachedKey& key, std::vector<Placement> placements, TimePoint now) {
  if (std::ranges::none_of(placements, [](const Placement& one) { return one.prover != nullptr; })) {
    key.failure = std::ranges::find_if(placements, has_failed)->failure;
  } else {
    ++counts_.loads;
    key.placements = std::move(placements);
    key.last_used = now;
    key.grace_end = now + key.grace_period();
    key.grace_sequence_end = context_->next_sequence;
    for (const Placement& placement : key.placements) {
      if (placement.failure)
        log_at(LogLevel::warning, {}, "a device cannot take {}: {}", printable(key.facts().name),
               placement.failure->error.what());
    }
  }
  if (key.facts().handed_over && !key.provers_keep_host_copy()) drop_host_copy(key);
}

void KeyCache::unload(CachedKey& key) {
  PM_ASSERT(key.is_loaded() && !key.is_busy());
  key.unloading = true;
  discard_provers(key, nullptr, [&key] { key.unloading = false; });
  if (!key.host_copy) key.readable = false;
}

void KeyCache::evict(CachedKey& key) {
  PM_ASSERT(!key.is_busy());
  // One task frees both, since a prover may hold a reference to the host's copy.
  if (key.is_loaded()) discard_provers(key, std::move(key.host_copy), [] {});
  drop_host_copy(key);
}

void KeyCache::change_over(CachedKey& key, std::shared_ptr<const HostKey> optimised) {
  evict(key);
  if (!optimised) return;
  key.host_copy = std::move(optimised);
  key.readable = key.optimisation.in_use = true;
  update_sizes(key);
}

void KeyCache::discard_provers(CachedKey& key, std::shared_ptr<const void> host_copy,
                               std::function<void()> then) {
  ++counts_.evictions;
  ++card_tasks_;
  for (auto& [id, other] : keys_) other.lacks_card_space = false;
  const std::uint64_t bytes = key.engine_needs.loaded_bytes + (host_copy ? key.key_bytes : 0);
  auto both = std::pair(std::move(host_copy), std::exchange(key.placements, {}));
  context_->discard(std::make_shared<decltype(both)>(std::move(both)), bytes, [this, then = std::move(then)] {
    --card_tasks_;
    then();
  });
}

void KeyCache::drop_host_copy(CachedKey& key) {
  if (key.host_copy) context_->discard(std::move(key.host_copy), key.key_bytes);
  key.readable = false;  // Its file may be deleted from the disk before the key is needed again.
}

void KeyCache::drop_unneeded() {
  for (auto entry = keys_.begin(); entry != keys_.end();) {
    CachedKey& key = entry->second;
    if (key.step == Step::fetching && key.waiting == 0) key.stop_fetch.request_stop();
    if (key.is_busy() || key.waiting > 0 || is_being_optimised(key) ||
        !(key.evict_when_idle || is_unread_slice(key))) {
      ++entry;
      continue;
    }
    evict(key);
    entry = keys_.erase(entry);
  }
}

std::uint64_t KeyCache::bytes() const {
  std::uint64_t bytes = 0;
  for (const auto& [id, key] : keys_) bytes += key.bytes() + key.optimisation.bytes;
  return bytes;
}

std::vector<KeyState> KeyCache::states() const {
  const bool has_card = std::ranges::any_of(context_->setup.engines,
                                            [](const auto& engine) { return engine->card_bytes() > 0; });
  std::vector<KeyState> states;
  for (const auto& [id, key] : keys_) {
    const auto tier = tier_of(key, has_card);
    if (!tier) continue;
    LoadProgress progress = progress_of(key);
    states.push_back({id, *tier, key.pinned, key.load_time, std::move(progress.stage),
                      static_cast<std::uint8_t>(progress.percent), optimisation_of(key)});
  }
  return states;
}

void KeyCache::update_sizes(CachedKey& key) const {
  const std::uint64_t key_bytes = key.host_copy ? key.host_copy->bytes() : key.facts().key_bytes;
  key.key_bytes = key.facts().handed_over ? 0 : key_bytes;
  key.engine_needs = {};
  for (const auto& engine : engines_for(context_->setup.engines, key.facts())) {
    const HostNeeds needs = key.source->host_needs(*engine, key.host_copy.get());
    key.engine_needs.loading_bytes += needs.loading_bytes;
    key.engine_needs.loaded_bytes += needs.loaded_bytes;
  }
}

void KeyCache::forget_oldest() {
  CachedKey* oldest = nullptr;
  for (auto& [id, key] : keys_) {
    if (key.host_copy || key.is_loaded() || key.is_busy() || key.waiting > 0 || is_being_optimised(key))
      continue;
    if (oldest == nullptr || key.last_used < oldest->last_used) oldest = &key;
  }
  if (oldest != nullptr) keys_.erase(CircuitId{oldest->id});
}

}  // namespace proofmill
