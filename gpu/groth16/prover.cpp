// One Groth16 proof on one lane of a card. The lane uploads the packed witness, or computes it from its
// outline. Once it holds the workspace, it runs the matrix products, the quotient and the MSMs. The host
// queues all of this without waiting, and reads back only the MSMs' totals. With a sparse key it also waits
// once, for the counts of H's scalars.

#include "gpu/groth16/prover.hpp"

#include "base/stopwatch.hpp"
#include "gpu/groth16/device_key.hpp"
#include "gpu/groth16/nonzero_scalars.hpp"
#include "gpu/msm/msm.hpp"
#include "gpu/ntt/ntt.hpp"
#include "gpu/poseidon/outline.hpp"
#include "proofs/groth16/partial_sum.hpp"
#include "proofs/groth16/quotient.hpp"

namespace proofmill::gpu {
namespace {

constexpr const char* key_wait_phase = "waiting for the key";

/// An MSM that is queued, and where its totals will be.
struct QueuedMsm {
  QueryId id;
  MsmPlan plan;
  IndexRange totals;  ///< A range of bytes in the lane's buffer of results.
};

std::uint32_t next_totals_at(const std::vector<QueuedMsm>& queued) {
  return queued.empty() ? 0 : queued.back().totals.end;
}

/// One proof, while its work is being queued.
struct QueuedProof {
  std::span<const WitnessBlock> blocks;  ///< On the host.
  WitnessView witness;
  Lane& lane;
  const U256* h_scalars;
  std::vector<QueuedMsm> msms;
  std::vector<TermCounts> h_counts;  ///< For each part of a sparse key.
};

/// The steps that compute_quotient asks for, on one lane.
template <class Fr>
struct VectorSteps {
  const DeviceKey& key;
  const DeviceNtt<Fr>& ntt;
  WitnessView witness;
  Arena scratch;
  Lane& lane;
  const std::function<void(Arena scratch)>& after_transform;

  void multiply_matrix(groth16::MatrixId matrix, groth16::RowUse use, Fr* x, Fr* y) const {
    lane.clock.begin("matrices");
    key.matrix(matrix).multiply(witness, groth16::RowOutput<Fr>{use, x, y}, scratch, lane.streams);
    lane.clock.begin("ntt");
  }
  void forward(Fr* values, Coset coset) const {
    ntt.forward(values, coset, lane.streams.main);
    after_transform(scratch);
  }
  void inverse(Fr* values, Coset coset) const {
    ntt.inverse(values, coset, lane.streams.main);
    after_transform(scratch);
  }
  void multiply_by_index(Fr* x, const Fr& j) const { ntt.multiply_by_index(x, j, lane.streams.main); }
  void multiply(Fr* out, Fr* x, Fr* y) const { ntt.multiply(out, x, y, lane.streams.main); }
  void combine(Fr* x, const Fr& j, Fr* y, const Fr& k) const { ntt.combine(x, j, y, k, lane.streams.main); }
  void make_scalar_pairs(Fr* pairs, Fr* du, Fr* dv, const Fr& r) const {
    enqueue_scalar_pairs(pairs, du, dv, r, key.shape().domain(), lane.streams.main);
  }
};

template <class Curve>
class CudaProver final : public Prover {
  using Fr = typename Curve::Fr;

 public:
  CudaProver(Card& card, const std::shared_ptr<const groth16::AnyKey>& owner,
             const groth16::ProvingKey<Curve>& key, KeyUse use)
      : card_(card),
        blinding_(key.blinding()),
        is_shard_(key.share.has_value()),
        first_row_(key.first_row()),
        ntt_(root_generator(key.circuit.shape.form), key.circuit.shape.log_domain, card.size(), card.tuning(),
             card.loading_stream()),
        key_(card, owner, key, use) {}

  CudaProver(const CudaProver&) = delete;
  CudaProver& operator=(const CudaProver&) = delete;
  ~CudaProver() override { card_.make_current(); }

  Proved prove(const Witness& witness) override { return make_proof(witness, false); }
  Proved prove_urgently(const Witness& witness) override { return make_proof(witness, true); }
  [[nodiscard]] bool takes_outline() const override { return std::is_same_v<Curve, Bls12>; }

 private:
  Proved make_proof(const Witness& witness, bool urgent) {
    const auto* const outlined = std::get_if<OutlinedWitness>(&witness);
    require_fit(key_.shape(),
                outlined != nullptr ? outlined->wires : std::get<PackedWitness>(witness).wires());
    Proved proved;
    std::vector<QueuedMsm> queued;
    Buffer<std::byte> totals;
    {
      const Card::Lease lease(card_, key_.layout().needs, urgent);
      Lane& lane = lease.lane();
      try {
        queued = outlined != nullptr ? enqueue(*outlined, lease)
                                     : enqueue(std::get<PackedWitness>(witness), lease);
      } catch (...) {
        lane.streams.drain();  // The upload must not outlive the caller's witness.
        throw;
      }
      lease.pass_turn();
      proved.phases = lane.clock.finish();
      proved.card_times = lane.clock.times(outlined != nullptr ? "witness" : "matrices", card_.host_clock());
      totals = Buffer<std::byte>::copy_of({lane.results.get(), next_totals_at(queued)});
    }
    for (const PhaseTime& phase : proved.phases) {
      if (phase.name == key_wait_phase) proved.card_times->kernel_ms -= phase.ms;
    }

    const Stopwatch watch;
    groth16::Sums<Curve> sums{};
    for (const QueuedMsm& msm : queued) {
      with_query(sums, msm.id, [&]<class Group>(Xyzz<Group>& sum) {
        sum += finish_msm<Group>(msm.plan, &totals[msm.totals.begin]);
      });
    }
    proved.proof = is_shard_ ? groth16::encode_partial_sum(blinding_, key_.shape().form, sums)
                             : groth16::blind(blinding_, sums).encode();
    proved.phases.push_back({"finish", watch.elapsed_ms()});
    return proved;
  }

  [[nodiscard]] std::vector<QueuedMsm> enqueue(const PackedWitness& packed, const Card::Lease& lease) const {
    Lane& lane = lease.lane();
    const Stream& stream = lane.streams.main;
    const auto upload_to = [&](std::byte* destination) {
      lane.clock.begin("upload");
      start_copy_to_card(destination, packed.bytes(), stream);
      return destination;
    };
    lane.clock.reset();
    const std::byte* uploaded =
        packed.bytes().size() <= lane.witness.size() ? upload_to(lane.witness.data()) : nullptr;
    lane.clock.begin("waiting");
    lease.take_turn();
    const Workspace::Turn turn(lease.workspace(), lane.streams);
    Arena arena = turn.arena();
    if (uploaded == nullptr) uploaded = upload_to(arena.take(packed.bytes().size()));
    lane.clock.begin("matrices");
    return enqueue_proof(packed.blocks(), uploaded, arena, lane);
  }

  [[nodiscard]] std::vector<QueuedMsm> enqueue(const OutlinedWitness& outlined,
                                               const Card::Lease& lease) const {
    Lane& lane = lease.lane();
    lane.clock.reset();
    lane.clock.begin("waiting");
    lease.take_turn();
    const Workspace::Turn turn(lease.workspace(), lane.streams);
    Arena arena = turn.arena();
    std::byte* const packed = outlined.packed_bytes() <= lane.witness.size()
                                  ? lane.witness.data()
                                  : arena.take(outlined.packed_bytes());
    lane.clock.begin("upload");
    const std::byte* const outline = upload_outline(outlined, packed, arena, lane.streams.main);
    lane.clock.begin("witness");
    fill_outline(outlined, outline, packed, lane.streams.main);
    lane.clock.begin("matrices");
    return enqueue_proof(outlined.blocks(), packed, arena, lane);
  }

  /// `packed` is the witness on the card.
  [[nodiscard]] std::vector<QueuedMsm> enqueue_proof(std::span<const WitnessBlock> blocks,
                                                     const std::byte* packed, Arena arena, Lane& lane) const {
    const WitnessView witness = rank_witness(packed, key_.shape().wires, arena, lane.streams.main);
    QueuedProof queue{blocks, witness, lane, nullptr, {}, {}};
    if (key_.layout().side_bytes.empty()) {
      enqueue_in_turn(queue, arena);
    } else {
      enqueue_side_by_side(queue, arena);
    }
    lane.clock.end();
    return std::move(queue.msms);
  }

  /// Runs the groups one after another, a part at a time. If the workspace has room, the parts with none of
  /// H are used between the quotient's transforms, which would otherwise leave the PCIe link idle.
  void enqueue_in_turn(QueuedProof& queue, Arena arena) const {
    Lane& lane = queue.lane;
    const KeyLayout& layout = key_.layout();
    const bool overlaps = layout.parts_without_h > 0 && arena.left() >= layout.overlap_bytes;
    Fr* const scalars = arena.take<Fr>(key_.shape().h_size());
    queue.h_scalars = &scalars->raw;
    std::optional<KeyPartStream> stream;
    if (overlaps) stream.emplace(key_.parts(), arena, lane.streams);

    const std::size_t early = overlaps ? layout.parts_without_h : 0;
    const std::size_t transforms = groth16::quotient_transforms(key_.shape().form);
    std::size_t done = 0;
    enqueue_quotient(queue, scalars, arena, [&](Arena scratch) {
      const std::size_t due = (early * ++done + transforms - 1) / transforms;
      while (overlaps && stream->parts_used() < due) enqueue_next_part(queue, *stream, scratch);
      lane.clock.begin("ntt");
    });
    if (!overlaps) stream.emplace(key_.parts(), arena, lane.streams);
    while (!stream->is_done()) enqueue_next_part(queue, *stream, arena);
  }

  void enqueue_next_part(QueuedProof& queue, KeyPartStream& stream, Arena scratch) const {
    Lane& lane = queue.lane;
    if (key_.layout().parts > 1) lane.clock.begin(key_wait_phase);
    stream.use_next([&](std::size_t part, auto points) {
      for (std::size_t i = 0; i < key_.groups().size(); ++i) {
        lane.clock.begin(key_.groups()[i].name);
        enqueue_slice(queue, i, part, points, scratch,
                      {lane.streams.main, lane.streams.queries, lane.streams.last_sum});
        points = points.subspan(key_.groups()[i].ids.size());
      }
    });
  }

  /// Runs the groups concurrently. The wires' MSMs are queued first, since the one in G2 is the longest step.
  void enqueue_side_by_side(QueuedProof& queue, Arena arena) const {
    Lane& lane = queue.lane;
    const Streams& streams = lane.streams;
    for_each_key_part(key_.parts(), arena, streams, [&](std::size_t part, auto points, Arena rest) {
      std::vector<const SideStream*> started;
      for (std::size_t i = 1, first = 0; i < key_.groups().size(); first += key_.groups()[i++].ids.size()) {
        const auto own = std::span(streams.queries).subspan(first, key_.groups()[i].ids.size());
        const std::size_t bytes = key_.layout().side_bytes[i - 1];
        own[0].follow(streams.main);
        started.push_back(own.data());
        enqueue_slice(queue, i, part, points.subspan(1 + first), {rest.take(bytes), bytes},
                      {own[0].stream(), own.subspan(1), streams.last_sum});
      }
      Fr* const scalars = rest.take<Fr>(key_.shape().h_size());
      queue.h_scalars = &scalars->raw;
      enqueue_quotient(queue, scalars, rest, [](Arena) {});
      lane.clock.begin("msm");
      enqueue_slice(queue, 0, part, points, rest, {streams.main, {}, streams.last_sum});
      for (const SideStream* side : started) side->precede(streams.main);
    });
  }

  void enqueue_quotient(QueuedProof& queue, Fr* scalars, Arena scratch,
                        const std::function<void(Arena)>& after_transform) const {
    const groth16::Shape& shape = key_.shape();
    std::vector<Fr*> vectors{scalars};
    while (vectors.size() <= groth16::quotient_scratch_vectors(shape.form))
      vectors.push_back(scratch.take<Fr>(shape.domain()));
    groth16::compute_quotient<Fr>(
        shape, VectorSteps<Fr>{key_, ntt_, queue.witness, scratch, queue.lane, after_transform}, vectors);
    if (groth16::is_sparse(shape.form)) count_h_scalars(queue, scratch);
  }

  [[nodiscard]] std::span<const U256> h_scalars_of(const QueuedProof& queue, const Slice& slice) const {
    return {queue.h_scalars + first_row_ + slice.first_point, slice.points};
  }

  /// Waits for the card. The counts arrive at the end of the lane's results, which no MSM has reached yet.
  void count_h_scalars(QueuedProof& queue, Arena scratch) const {
    const Stream& stream = queue.lane.streams.main;
    const auto groups = key_.groups();
    const std::vector<Slice>& slices = groups.front().slices;
    const std::size_t bytes = slices.size() * sizeof(TermCounts);
    auto* const counts = scratch.take<TermCounts>(slices.size());
    PM_CUDA(cudaMemsetAsync(counts, 0, bytes, stream.get()));
    for (std::size_t part = 0; part < slices.size(); ++part)
      count_scalars(key_.shape().curve, h_scalars_of(queue, slices[part]), counts + part, stream);
    std::byte* const on_host = queue.lane.results.get() + next_totals_at(queue.msms);
    PM_CUDA(cudaMemcpyAsync(on_host, counts, bytes, cudaMemcpyDeviceToHost, stream.get()));
    queue.lane.streams.counted.record(stream);
    queue.lane.streams.counted.wait();
    queue.h_counts.resize(slices.size());
    std::memcpy(queue.h_counts.data(), on_host, bytes);
  }

  void enqueue_slice(QueuedProof& queue, std::size_t group_index, std::size_t part,
                     std::span<const std::byte* const> points, Arena arena, const MsmStreams& streams) const {
    const QueryGroup& group = key_.groups()[group_index];
    const Slice& slice = group.slices[part];
    if (slice.points == 0) return;
    TermCounts counts{0, slice.points};
    MsmTerms terms{};
    if (!group.wires.empty()) {
      counts = group.wires[part].count(queue.blocks);
      terms = group.wires[part].select(queue.witness, counts, arena, streams.main);
    } else if (groth16::is_sparse(key_.shape().form)) {
      counts = queue.h_counts.at(part);
      terms = select_scalars(key_.shape().curve, h_scalars_of(queue, slice), counts, arena, streams.main);
    } else {
      terms = {h_scalars_of(queue, slice).data(), nullptr, nullptr, nullptr, slice.points};
    }
    if (counts.full + counts.ones == 0) return;
    MsmShape shape{Fr::Mod::bits, counts.full, counts.ones, {}, key_.layout().tables[group_index]};
    for (const GroupKernels* kernels : group.kernels) shape.queries.push_back(kernels->traits());

    const MsmPlan plan = plan_msm(shape, card_.size(), arena.left(), card_.tuning());
    std::vector<MsmTarget> targets;
    for (std::size_t i = 0; i < group.ids.size(); ++i) {
      const std::uint32_t at = next_totals_at(queue.msms);
      targets.push_back({group.kernels[i], points[i], queue.lane.results.get() + at});
      queue.msms.push_back({group.ids[i], plan, {at, at + totals_bytes(plan, shape.queries[i])}});
    }
    enqueue_msm(shape, plan, card_.size(), terms, targets, arena, streams);
  }

  Card& card_;
  groth16::BlindingKey<Curve> blinding_;
  bool is_shard_;
  std::size_t first_row_;
  DeviceNtt<Fr> ntt_;
  DeviceKey key_;
};

}  // namespace

std::unique_ptr<Prover> make_groth16_prover(Card& card, const std::shared_ptr<const groth16::AnyKey>& key,
                                            KeyUse use) {
  const auto entered = card.enter_to_load();
  return std::visit(
      [&]<class Curve>(const groth16::ProvingKey<Curve>& typed) -> std::unique_ptr<Prover> {
        return std::make_unique<CudaProver<Curve>>(card, key, typed, use);
      },
      key->key);
}

}  // namespace proofmill::gpu
