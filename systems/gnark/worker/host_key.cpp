#include "systems/gnark/worker/host_key.hpp"

#include "proofs/gnark/prover.hpp"
#include "systems/groth16/worker/host_key.hpp"

namespace proofmill::gnark {
namespace {

/// A smaller circuit takes about a millisecond on the CPU. It may have no secret wire or only one constraint,
/// and the card's prover expects every query to have points.
constexpr unsigned min_log_domain_on_card = 6;

class GnarkHostKey final : public HostKey {
 public:
  GnarkHostKey(const KeyFile& file, Knowledge knowledge)
      : sizes_(file.sizes()),
        log_domain_(file.shape().log_domain),
        base_(groth16::host_key(file.read_proving_key())),
        knowledge_bases_(knowledge == Knowledge::computed ? std::make_shared<const std::vector<Basis>>(
                                                                file.read_bases(BasisUse::knowledge))
                                                          : nullptr) {}

  /// The bases are left out, since the provers keep them after this key is freed.
  [[nodiscard]] std::uint64_t bytes() const override { return base_->bytes(); }

  [[nodiscard]] std::unique_ptr<Prover> load_on_cpu(const Owner& owner, KeyUse use) const override {
    return make_prover(sizes_, base_->load_on_cpu(owner, use), knowledge_bases_);
  }

  [[nodiscard]] std::unique_ptr<Prover> load_on_card(gpu::Card& card, const Owner& owner,
                                                     KeyUse use) const override {
    if (log_domain_ < min_log_domain_on_card) return load_on_cpu(owner, use);
    return make_prover(sizes_, base_->load_on_card(card, owner, use), knowledge_bases_);
  }

  [[nodiscard]] bool fits_on(gpu::Card& card) const override { return base_->fits_on(card); }

 private:
  Sizes sizes_;
  unsigned log_domain_;
  std::shared_ptr<const HostKey> base_;
  std::shared_ptr<const std::vector<Basis>> knowledge_bases_;
};

}  // namespace

std::shared_ptr<const HostKey> read_host_key(const KeyFile& file, Knowledge knowledge) {
  return std::make_shared<const GnarkHostKey>(file, knowledge);
}

}  // namespace proofmill::gnark
