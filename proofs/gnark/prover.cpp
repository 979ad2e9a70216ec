#include "proofs/gnark/prover.hpp"

#include <future>

#include "base/stopwatch.hpp"
#include "math/msm/msm.hpp"
#include "proofs/gnark/hash_to_field.hpp"
#include "proofs/gnark/points.hpp"
#include "proofs/groth16/ranked_witness.hpp"

namespace proofmill::gnark {
namespace {

template <class Group>
std::vector<Affine<Group>> read_raw_points(std::span<const std::byte> bytes) {
  std::vector<Affine<Group>> points;
  while (!bytes.empty()) {
    const std::size_t before = bytes.size();
    const auto point = take_point<Group>(bytes);
    if (!point || before - bytes.size() != sizeof *point)
      throw bad_input("the request has a commitment that is not a raw point on the curve");
    points.push_back(*point);
  }
  return points;
}

Buffer<U256> values_of(std::span<const std::uint32_t> wires, const WitnessView& witness) {
  Buffer<U256> values(wires.size());
  parallel_for(wires.size(), 1 << 14, [&](std::size_t i) {
    const std::size_t index = wires[i] / 64;
    const unsigned bit = wires[i] % 64;
    const WitnessBlock block = witness.blocks[index];
    values[i] = ((block.full >> bit) & 1) != 0
                    ? witness.full_values[witness.full_before[index] + count_bits_below(block.full, bit)]
                    : U256{(block.ones >> bit) & 1};
  });
  return values;
}

template <class Curve>
class CommittingProver final : public Prover {
  using G1 = typename Curve::G1;

 public:
  CommittingProver(const Sizes& sizes, std::unique_ptr<Prover> base,
                   std::shared_ptr<const std::vector<Basis>> bases)
      : sizes_(sizes), base_(std::move(base)), bases_(std::move(bases)) {}

  Proved prove(const Witness& witness) override { return make_proof(witness, false); }
  Proved prove_urgently(const Witness& witness) override { return make_proof(witness, true); }

 private:
  Proved make_proof(const Witness& witness, bool urgent) {
    const auto& raw = std::get<RawWitness>(witness);
    const std::size_t term_bytes = bases_ ? 0 : std::min(sizes_.commitments * sizeof(Affine<G1>), raw.size);
    const Request request = read_request(sizes_, {raw.memory, raw.size - term_bytes});
    const auto given_terms = read_raw_points<G1>(raw.bytes().last(term_bytes));
    Proof<Curve> proof{};
    proof.commitments = read_raw_points<G1>(request.commitments);

    // A thread of its own, since a card's prover blocks the calling one. The future waits when it is
    // destroyed.
    auto knowledge = std::async(sizes_.commitments == 0 ? std::launch::deferred : std::launch::async,
                                [&] { return prove_knowledge(request, given_terms); });
    Proved proved = urgent ? base_->prove_urgently(request.witness) : base_->prove(request.witness);
    const Stopwatch watch;
    proof.knowledge = knowledge.get();
    proved.phases.push_back({"commitments", watch.elapsed_ms()});

    const auto base = groth16::Proof<Curve>::decode(proved.proof);
    if (!base) throw environment_error("the device returned no proof");
    proof.base = *base;
    proved.proof = format_raw_proof(proof);
    return proved;
  }

  /// Σ ρ^i · σ_i·D_i, by Horner's rule.
  [[nodiscard]] Affine<G1> prove_knowledge(const Request& request,
                                           std::span<const Affine<G1>> given_terms) const {
    if (sizes_.commitments == 0) return {};
    const U256 challenge = folding_challenge(sizes_.curve(), request.derived);
    const groth16::RankedWitness ranked(request.witness);
    Xyzz<G1> sum{};
    for (std::size_t i = sizes_.commitments; i-- > 0;) {
      sum = multiply(sum, challenge);
      if (bases_) {
        const Basis& basis = (*bases_)[i];
        sum += msm_by_length(basis.points_in<G1>(), {}, values_of(basis.wires, ranked.view()));
      } else {
        sum += given_terms[i];
      }
    }
    return sum.to_affine();
  }

  Sizes sizes_;
  std::unique_ptr<Prover> base_;
  std::shared_ptr<const std::vector<Basis>> bases_;
};

}  // namespace

std::unique_ptr<Prover> make_prover(const Sizes& sizes, std::unique_ptr<Prover> base,
                                    std::shared_ptr<const std::vector<Basis>> knowledge_bases) {
  return with_curve(sizes.curve(), [&]<class Curve>(Curve) -> std::unique_ptr<Prover> {
    return std::make_unique<CommittingProver<Curve>>(sizes, std::move(base), std::move(knowledge_bases));
  });
}

}  // namespace proofmill::gnark
