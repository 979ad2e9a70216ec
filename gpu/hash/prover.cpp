#include "gpu/hash/prover.hpp"

#include "gpu/commitment/lane_queue.hpp"
#include "gpu/hash/buffers.hpp"
#include "gpu/hash/device.hpp"

namespace proofmill::gpu {
namespace {

class CardHashProver final : public HashProver {
 public:
  CardHashProver(Card& card, hash::Circuit circuit, unsigned wanted_variables,
                 std::unique_ptr<Card> owned = nullptr)
      : owned_(std::move(owned)), card_(card) {
    const auto entered = card_.enter_to_load();
    variables_ = hash::card::variables_that_fit(circuit, wanted_variables, card_.room(0));
    needs_ = card_.reserve(hash::card::buffer_needs(circuit, variables_), LaneQueue::pinned_bytes);
  }
  CardHashProver(const CardHashProver&) = delete;
  CardHashProver& operator=(const CardHashProver&) = delete;
  ~CardHashProver() override { card_.make_current(); }

  [[nodiscard]] unsigned instance_variables() const override { return variables_; }

  CardUse run(const std::function<void(hash::Device&)>& prove) override {
    LaneQueue queue(card_, *needs_);
    prove(*hash::card::make_device(queue));
    return queue.finish(hash::card::first_kernel_phase);
  }

 private:
  std::unique_ptr<Card> owned_;
  Card& card_;
  unsigned variables_ = 0;
  std::shared_ptr<const BufferNeeds> needs_;
};

}  // namespace

std::unique_ptr<HashProver> make_hash_prover(Card& card, hash::Circuit circuit, unsigned wanted_variables) {
  return std::make_unique<CardHashProver>(card, circuit, wanted_variables);
}

std::unique_ptr<HashProver> make_hash_prover(unsigned index, const Tuning& tuning, hash::Circuit circuit,
                                             unsigned wanted_variables) {
  select_card(index);
  auto owned = std::make_unique<Card>(index, tuning);
  Card& card = *owned;
  return std::make_unique<CardHashProver>(card, circuit, wanted_variables, std::move(owned));
}

}  // namespace proofmill::gpu
