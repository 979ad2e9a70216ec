#include "gpu/gkr/prover.hpp"

#include <fmt/core.h>

#include <bit>

#include "base/text.hpp"
#include "gpu/card.hpp"
#include "gpu/card_occupied.hpp"
#include "gpu/commitment/lane_queue.hpp"
#include "gpu/gkr/device.hpp"
#include "proofs/gkr/fields.hpp"
#include "proofs/gkr/part.hpp"
#include "proofs/gkr/proof/partition.hpp"
#include "proofs/gkr/steps/workspace.hpp"

namespace proofmill::gpu {
namespace {

using gkr::card::ResidentCircuit;

class GkrProver final : public gkr::PartProver {
 public:
  GkrProver(Card& card, const GkrLoad& load, std::unique_ptr<Card> owned = nullptr)
      : owned_(std::move(owned)), card_(card), circuit_(load.circuit), resident_(place(load)) {}
  GkrProver(const GkrProver&) = delete;
  GkrProver& operator=(const GkrProver&) = delete;
  ~GkrProver() override { card_.make_current(); }

  [[nodiscard]] std::uint32_t max_instances() const override { return instances_; }

  gkr::PartOutcome prove(const gkr::Instances& instances, std::span<std::byte> part) override {
    LaneQueue queue(card_, *needs_);
    gkr::PartOutcome outcome = gkr::with_fields(circuit_->field, [&]<class Base, class F>() {
      return gkr::card::prove_part<F>(queue, resident_, instances, queue.take_workspace(), part);
    });
    CardUse use = queue.finish(phase_name(gkr::Phase::hash));
    outcome.phases = std::move(use.phases);
    outcome.card_times = use.card_times;
    return outcome;
  }

 private:
  [[nodiscard]] ResidentCircuit place(const GkrLoad& load) {
    const gkr::Wiring wiring(*circuit_, load.tuning);
    Arena measure;
    const ResidentCircuit measured(*circuit_, wiring, load.tuning, measure, [](void*, auto) {});

    const auto entered = card_.enter_to_load();
    const std::size_t workspace_bytes = choose_workspace(load, measure.used());
    memory_ = DeviceMemory(measure.used());
    needs_ = card_.reserve({0, workspace_bytes}, LaneQueue::pinned_bytes);
    const Stream& stream = card_.loading_stream();
    Arena arena(memory_.data(), memory_.size());
    ResidentCircuit resident(*circuit_, wiring, load.tuning, arena,
                             [&](void* to, auto bytes) { start_copy_to_card(to, bytes, stream); });
    stream.wait();
    return resident;
  }

  [[nodiscard]] std::size_t choose_workspace(const GkrLoad& load, std::size_t resident_bytes) {
    const CardRoom room = card_.room(resident_bytes);
    const auto workspace = [&] {
      return gkr::card::workspace_bytes(*circuit_, instances_, circuit_->inputs, load.tuning);
    };
    const auto fits = [&] {
      return room.overhead_bytes + std::max(workspace(), room.reserved.workspace_bytes) <=
             room.offered_bytes + room.reserved.workspace_bytes;
    };
    instances_ = std::bit_ceil(std::min(load.instances, gkr::max_part_instances(*circuit_)));
    while (instances_ > 1 && !fits()) instances_ /= 2;
    if (fits()) return workspace();

    const std::size_t others = allocated_card_bytes();
    const std::size_t alone = room.overhead_bytes - others + workspace();
    const std::string message =
        fmt::format("one instance of the circuit needs {} of the card, which offers {}", format_bytes(alone),
                    format_bytes(room.offered_bytes - std::min(others, room.offered_bytes)));
    if (room.overhead_bytes + workspace() <= room.offered_bytes + room.foreign_bytes)
      throw CardOccupied(message);
    if (alone > room.offered_bytes + room.foreign_bytes)
      throw TooLarge(message, "use a larger card, or --device cpu");
    throw environment_error(message + " beside other circuits", "`proofmill circuit evict` makes room");
  }

  std::unique_ptr<Card> owned_;
  Card& card_;
  std::shared_ptr<const gkr::Circuit> circuit_;
  std::uint32_t instances_ = 1;
  DeviceMemory memory_;
  std::shared_ptr<const BufferNeeds> needs_;
  ResidentCircuit resident_;
};

}  // namespace

std::unique_ptr<gkr::PartProver> make_gkr_prover(Card& card, const GkrLoad& load) {
  return std::make_unique<GkrProver>(card, load);
}

std::unique_ptr<gkr::PartProver> make_gkr_prover(unsigned index, const Tuning& tuning, const GkrLoad& load) {
  select_card(index);
  auto owned = std::make_unique<Card>(index, tuning);
  Card& card = *owned;
  return std::make_unique<GkrProver>(card, load, std::move(owned));
}

std::unique_ptr<Prover> make_gkr_partition_prover(Card& card,
                                                  const std::shared_ptr<const gkr::Circuit>& circuit) {
  const std::uint32_t instances =
      gkr::instances_that_fit(*circuit, gkr::workspace_allowance(card.size().memory_bytes));
  return gkr::make_partition_prover(make_gkr_prover(card, {circuit, instances}), circuit, instances);
}

}  // namespace proofmill::gpu
