#include "proofs/groth16/cpu_prover.hpp"

#include "base/parallel.hpp"
#include "base/stopwatch.hpp"
#include "math/msm/msm.hpp"
#include "math/ntt/ntt.hpp"
#include "proofs/groth16/partial_sum.hpp"
#include "proofs/groth16/query_points.hpp"
#include "proofs/groth16/quotient.hpp"
#include "proofs/groth16/ranked_witness.hpp"

namespace proofmill::groth16 {
namespace {

constexpr std::size_t elements_per_task = 2048;

/// About a second of 16 cores.
constexpr std::size_t points_between_steps = std::size_t{1} << 21;

/// The steps that compute_quotient asks for.
template <class Fr>
struct VectorSteps {
  const Circuit& circuit;
  const Ntt<Fr>& ntt;
  WitnessView witness;
  double& matrices_ms;
  const std::function<void()>& between_steps;

  void multiply_matrix(MatrixId id, RowUse use, Fr* x, Fr* y) const {
    const Stopwatch watch;
    const Matrix& matrix = circuit.matrix(id);
    const RowOutput<Fr> output{use, x, y};
    for_each_row([&](std::size_t row) {
      output.put(row, sum_terms<Fr>(matrix.terms.data(), matrix.row_start[row], matrix.row_start[row + 1], 1,
                                    matrix.dictionary.data(), witness));
    });
    matrices_ms += watch.elapsed_ms();
  }

  void forward(Fr* values, Coset coset) const {
    ntt.forward({values, circuit.shape.domain()}, coset);
    between_steps();
  }

  void inverse(Fr* values, Coset coset) const {
    ntt.inverse({values, circuit.shape.domain()}, coset);
    between_steps();
  }

  void multiply(Fr* out, Fr* x, Fr* y) const {
    for_each_row([&](std::size_t i) { out[i] = x[i] * y[i]; });
  }

  void multiply_by_index(Fr* x, const Fr& j) const {
    for_each_row([&](std::size_t i) { x[i] *= j * Fr{U256{i}}; });
  }

  void combine(Fr* x, const Fr& j, Fr* y, const Fr& k) const {
    for_each_row([&](std::size_t i) { x[i] = x[i] * j + y[i] * k; });
  }

  void make_scalar_pairs(Fr* pairs, Fr* du, Fr* dv, const Fr& r) const {
    for_each_row([&](std::size_t i) { make_scalar_pair(pairs + 2 * i, du[i], dv[i], r); });
  }

  void for_each_row(const auto& step) const { parallel_for(circuit.shape.domain(), elements_per_task, step); }
};

/// The terms of an MSM over a set of wires: for each wire that is not zero, the index of its point in the
/// query.
class Selection {
 public:
  Selection(const WireSet& set, const WitnessView& witness) {
    for (std::size_t i = 0; i < set.words().size(); ++i) {
      const WitnessBlock block = witness.blocks[i];
      for (std::uint64_t rest = set.words()[i] & (block.ones | block.full); rest != 0; rest &= rest - 1) {
        const auto bit = static_cast<unsigned>(std::countr_zero(rest));
        const bool is_one = ((block.ones >> bit) & 1) != 0;
        (is_one ? ones_ : full_).push_back(set.place(64 * i + bit));
        if (!is_one)
          scalars_.push_back(witness.full_values[witness.full_before[i] + count_bits_below(block.full, bit)]);
      }
    }
  }

  template <class Group>
  [[nodiscard]] Xyzz<Group> sum(const QueryPoints<Group>& query) const {
    return sum_points(query.get(), ones_) + msm(query.get(), full_, scalars_);
  }

 private:
  std::vector<std::uint32_t> ones_;
  std::vector<std::uint32_t> full_;
  std::vector<U256> scalars_;
};

template <class Curve>
class CpuProver final : public Prover {
  using Fr = typename Curve::Fr;
  using G1 = typename Curve::G1;

 public:
  CpuProver(std::shared_ptr<const AnyKey> owner, const ProvingKey<Curve>& key)
      : owner_(std::move(owner)),
        key_(key),
        ntt_(root_generator(key.circuit.shape.form), key.circuit.shape.log_domain),
        a_(key.a),
        b_g1_(key.b_g1),
        l_(key.l),
        h_(key.h),
        b_g2_(key.b_g2) {}

  Proved prove(const Witness& given) override {
    const auto& packed = std::get<PackedWitness>(given);
    const Circuit& circuit = key_.circuit;
    require_fit(circuit.shape, packed.wires());
    Proved proved;
    Stopwatch watch;

    const RankedWitness ranked(packed);
    const WitnessView witness = ranked.view();
    double matrices_ms = 0;
    const Buffer<Fr> a = quotient(witness, matrices_ms, [] {});
    proved.phases = {{"matrices", matrices_ms}, {"ntt", watch.lap_ms() - matrices_ms}};

    Sums<Curve> sums{};
    parallel_invoke({
        [&] { sums.h = msm(h_.get(), std::span(&a[0].raw + key_.first_row(), key_.h.size())); },
        [&] { sums.a = Selection(key_.a_wires, witness).sum(a_); },
        [&] { sums.l = Selection(key_.l_wires, witness).sum(l_); },
        [&] {
          const Selection selection(key_.b_wires, witness);
          parallel_invoke(
              {[&] { sums.b_g2 = selection.sum(b_g2_); }, [&] { sums.b_g1 = selection.sum(b_g1_); }});
        },
    });
    proved.phases.push_back({"msm", watch.lap_ms()});

    proved.proof = key_.share ? encode_partial_sum(key_.blinding(), circuit.shape.form, sums)
                              : blind(key_.blinding(), sums).encode();
    proved.phases.push_back({"finish", watch.lap_ms()});
    return proved;
  }

  [[nodiscard]] Bytes prove_unblinded(const PackedWitness& packed,
                                      const std::function<void()>& between_steps) const {
    require_fit(key_.circuit.shape, packed.wires());
    const RankedWitness ranked(packed);
    const WitnessView witness = ranked.view();
    double matrices_ms = 0;
    const Buffer<Fr> scalars = quotient(witness, matrices_ms, between_steps);
    Sums<Curve> sums{};
    for (std::size_t first = 0; first < key_.h.size(); first += points_between_steps) {
      const std::size_t count = std::min(points_between_steps, key_.h.size() - first);
      sums.h += msm(h_.get().subspan(first, count), std::span(&scalars[key_.first_row() + first].raw, count));
      between_steps();
    }
    const auto sum_over = [&](const WireSet& wires, const auto& query) {
      between_steps();
      return Selection(wires, witness).sum(query);
    };
    sums.a = sum_over(key_.a_wires, a_);
    sums.l = sum_over(key_.l_wires, l_);
    sums.b_g1 = sum_over(key_.b_wires, b_g1_);
    sums.b_g2 = sum_over(key_.b_wires, b_g2_);
    return encode_partial_sum(key_.blinding(), Form::bellman, sums);  // Without the mark of a sparse form.
  }

 private:
  /// The scalars of H's MSM.
  [[nodiscard]] Buffer<Fr> quotient(const WitnessView& witness, double& matrices_ms,
                                    const std::function<void()>& between_steps) const {
    const Circuit& circuit = key_.circuit;
    const std::size_t n = circuit.shape.domain();
    Buffer<Fr> scalars(circuit.shape.h_size());
    Buffer<Fr> others(quotient_scratch_vectors(circuit.shape.form) * n);
    std::vector<Fr*> vectors{scalars.data()};
    for (std::size_t first = 0; first < others.size(); first += n) vectors.push_back(&others[first]);
    compute_quotient<Fr>(circuit.shape, VectorSteps<Fr>{circuit, ntt_, witness, matrices_ms, between_steps},
                         vectors);
    return scalars;
  }

  std::shared_ptr<const AnyKey> owner_;
  const ProvingKey<Curve>& key_;
  Ntt<Fr> ntt_;
  QueryPoints<G1> a_, b_g1_, l_, h_;
  QueryPoints<typename Curve::G2> b_g2_;
};

}  // namespace

Bytes prove_unblinded(const AnyKey& key, const PackedWitness& witness,
                      const std::function<void()>& between_steps) {
  return std::visit(
      [&]<class Curve>(const ProvingKey<Curve>& typed) {
        return CpuProver<Curve>(nullptr, typed).prove_unblinded(witness, between_steps);
      },
      key.key);
}

std::unique_ptr<Prover> make_cpu_prover(const std::shared_ptr<const AnyKey>& key) {
  return std::visit(
      [&]<class Curve>(const ProvingKey<Curve>& typed) -> std::unique_ptr<Prover> {
        return std::make_unique<CpuProver<Curve>>(key, typed);
      },
      key->key);
}

}  // namespace proofmill::groth16
