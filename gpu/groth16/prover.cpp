// One proof on one lane: upload the packed witness, then in the lane's turn the matrix products, the quotient
// and the MSMs. The host queues all of it without waiting, and takes back only the MSMs' totals.

#include "gpu/groth16/prover.hpp"

#include "base/stopwatch.hpp"
#include "gpu/groth16/device_key.hpp"
#include "gpu/msm/msm.hpp"
#include "gpu/ntt/ntt.hpp"
#include "proofs/groth16/proof.hpp"
#include "proofs/groth16/quotient.hpp"

namespace proofmill::gpu {
namespace {

constexpr std::size_t query_count = 5;
static_assert(query_count * msm_totals_bytes <= Lane::results_bytes);

using Plans = std::array<MsmPlan, query_count>;

std::byte* totals_of(const Lane& lane, QueryId id) {
  return lane.results.get() + static_cast<std::size_t>(id) * msm_totals_bytes;
}

/// The steps that compute_quotient asks for, on one stream.
template <class Fr>
struct VectorSteps {
  const DeviceNtt<Fr>& ntt;
  const Stream& stream;

  void forward(Fr* values, Coset coset) const { ntt.forward(values, coset, stream); }
  void inverse(Fr* values, Coset coset) const { ntt.inverse(values, coset, stream); }
  void multiply(Fr* out, Fr* x, Fr* y) const { ntt.multiply(out, x, y, stream); }
  void combine(Fr* x, const Fr& j, Fr* y, const Fr& k) const { ntt.combine(x, j, y, k, stream); }
};

template <class Curve>
class CudaProver final : public Prover {
  using Fr = typename Curve::Fr;

 public:
  CudaProver(Card& card, const groth16::ProvingKey<Curve>& key, KeyUse use)
      : card_(card),
        blinding_(key.blinding()),
        ntt_(root_generator(key.circuit.shape.form), key.circuit.shape.log_domain, card.size(), card.tuning(),
             card.lane(0).stream),
        key_(card, key, use) {}

  Proved prove(const PackedWitness& witness, unsigned lane_index) override {
    require_fit(key_.shape, witness);
    const auto entered = card_.enter_to_prove();
    Lane& lane = card_.lane(lane_index);
    Plans plans{};
    try {
      enqueue(witness, lane, card_.workspace(lane_index, key_.needs), plans);
    } catch (...) {
      cudaStreamSynchronize(lane.stream.get());  // The upload must not outlive the caller's witness.
      throw;
    }
    Proved proved{{}, lane.clock.finish()};

    const Stopwatch watch;
    const auto finish = [&]<class Group>(QueryId id, Xyzz<Group>& sum) {
      sum = finish_msm<Group>(plans[static_cast<std::size_t>(id)], totals_of(lane, id));
    };
    groth16::Sums<Curve> sums{};
    finish(QueryId::h, sums.h);
    finish(QueryId::a, sums.a);
    finish(QueryId::l, sums.l);
    finish(QueryId::b_g1, sums.b_g1);
    finish(QueryId::b_g2, sums.b_g2);
    proved.proof = groth16::blind(blinding_, sums).encode();
    proved.phases.push_back({"finish", watch.elapsed_ms()});
    return proved;
  }

 private:
  void enqueue(const PackedWitness& packed, Lane& lane, Workspace& workspace, Plans& plans) const {
    const Stream& stream = lane.stream;
    const auto bytes = packed.bytes();
    const auto upload_to = [&](std::byte* destination) {
      PM_CUDA(cudaMemcpyAsync(destination, bytes.data(), bytes.size(), cudaMemcpyHostToDevice, stream.get()));
      lane.clock.mark("upload", stream);
      return destination;
    };
    lane.clock.start(stream);
    std::byte* uploaded = bytes.size() <= lane.witness.size() ? upload_to(lane.witness.data()) : nullptr;
    const Workspace::Turn turn(workspace, stream);
    lane.clock.mark("waiting", stream);
    Arena arena = turn.arena();
    if (uploaded == nullptr) uploaded = upload_to(arena.take(bytes.size()));
    const WitnessView witness = rank_witness(uploaded, packed.wires(), arena, stream);

    for (const QueryGroup& group : key_.groups) {
      Arena rest = arena;
      MsmShape shape = group.shape;
      MsmTerms terms{nullptr, nullptr, nullptr, nullptr, shape.terms};
      if (group.wires) {
        const auto counts = group.wires->count(packed);
        shape.terms = counts.full;
        shape.ones = counts.ones;
        terms = group.wires->select(witness, counts, rest, stream);
      } else {
        terms.scalars = enqueue_quotient(witness, rest, lane);
      }
      const MsmPlan plan = plan_msm(shape, card_.size(), rest.left(), card_.tuning());
      std::vector<MsmTarget> targets;
      for (std::size_t i = 0; i < group.ids.size(); ++i) {
        targets.push_back({&group.queries[i], totals_of(lane, group.ids[i])});
        plans[static_cast<std::size_t>(group.ids[i])] = plan;
      }
      enqueue_msm(shape, plan, card_.size(), terms, targets, rest, stream);
      lane.clock.mark(group.name, stream);
    }
  }

  /// Leaves H's scalars in `arena`, and nothing else.
  const U256* enqueue_quotient(const WitnessView& witness, Arena& arena, Lane& lane) const {
    const std::size_t n = key_.shape.domain();
    Fr* const a = arena.take<Fr>(n);
    Arena rest = arena;
    const std::array vectors{a, rest.take<Fr>(n), rest.take<Fr>(n)};
    for (std::size_t i = 0; i < vectors.size(); ++i)
      key_.matrices[i].multiply(witness, vectors[i], rest, lane.stream);
    lane.clock.mark("matrices", lane.stream);
    groth16::compute_quotient<Fr>(key_.shape, VectorSteps<Fr>{ntt_, lane.stream}, a, vectors[1], vectors[2]);
    lane.clock.mark("ntt", lane.stream);
    return reinterpret_cast<const U256*>(a);
  }

  Card& card_;
  groth16::BlindingKey<Curve> blinding_;
  DeviceNtt<Fr> ntt_;
  DeviceKey key_;
};

}  // namespace

std::unique_ptr<Prover> make_groth16_prover(Card& card, const groth16::AnyKey& key, KeyUse use) {
  const auto entered = card.enter_to_load();
  return std::visit(
      [&]<class Curve>(const groth16::ProvingKey<Curve>& typed) -> std::unique_ptr<Prover> {
        return std::make_unique<CudaProver<Curve>>(card, typed, use);
      },
      key.key);
}

}  // namespace proofmill::gpu
