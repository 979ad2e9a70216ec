// The verifier of one part. steps/layer.hpp describes the protocol.

#include "proofs/gkr/verifier/verifier.hpp"

#include <fmt/core.h>

#include <atomic>

#include "base/text.hpp"
#include "proofs/commitment/transcript.hpp"
#include "proofs/gkr/inputs/opening.hpp"
#include "proofs/gkr/part.hpp"
#include "proofs/gkr/soundness.hpp"
#include "proofs/gkr/transcript.hpp"
#include "proofs/gkr/verifier/weighted_sums.hpp"

namespace proofmill::gkr {
namespace {

using commitment::invalid_proof;

template <class F>
class PartVerifier {
  using Base = BaseOf<F>;

 public:
  /// The caller has checked that `part` reaches its opening, and that its outputs and messages are below the
  /// modulus.
  PartVerifier(const Circuit& circuit, const Instances& instances, const PartSize& size,
               std::span<const std::byte> part)
      : circuit_(&circuit),
        inputs_(instances),
        outputs_(part.subspan(sizeof(PartHead), size.output_bytes)),
        messages_(part.subspan(size.messages_start(), size.message_bytes)),
        opening_(part.subspan(size.opening_start())) {
    std::memcpy(static_cast<void*>(&head_), part.data(), sizeof head_);
  }

  /// Throws `invalid_proof`.
  void verify() {
    if (!inputs_.is_public_only &&
        (head_.private_values != inputs_.private_values || head_.inputs_hash != tree_hash(inputs_.bytes)))
      throw invalid_proof("it was made for other inputs");
    if (head_.private_values > circuit_->inputs)
      throw invalid_proof("it has more private inputs than the circuit");
    const auto padding = outputs_.subspan(inputs_.count * (circuit_->outputs - circuit_->zero_outputs) *
                                          circuit_->output_bytes());
    if (std::ranges::count(padding, std::byte{}) != std::ssize(padding))
      throw invalid_proof("its outputs' padding is not zero");
    state_ =
        initial_transcript(*circuit_, inputs_.count, tree_hash(public_values(*circuit_, inputs_)), head_);
    draw_coefficients();
    state_ = absorbed<HostPlatform>(state_, tree_hash(outputs_));
    claim_outputs();
    for (std::size_t i = circuit_->layers.size(); i-- > 0;) {
      if (!check_layer(circuit_->layers[i]))
        throw invalid_proof(
            fmt::format("the sumcheck of layer {} of {} does not hold", i + 1, circuit_->layers.size()));
    }
    if constexpr (ChallengeTraits<F>::serves_users) {
      if (has_commitment(circuit_->field)) {
        const InputPlan plan(*circuit_, static_cast<unsigned>(point_.instances.size()));
        verify_input_opening(opening_, plan, head_.root, state_, point_, mix_, claim_);
      }
    }
    if (inputs_.is_public_only) return;
    output_eq_.fill(vectors_, point_.left, point_.right, mix_);
    const StoredValues privates{inputs_.bytes.data(), input_bytes(), inputs_.private_values};
    if (!(sum_over_instances<Base>(privates, output_eq_.weights()) == claim_))
      throw invalid_proof("it does not end in the inputs");
  }

 private:
  [[nodiscard]] std::size_t input_bytes() const { return instance_bytes(*circuit_, inputs_.private_values); }

  /// With no values it takes no time for each instance.
  template <class Value>
  [[nodiscard]] F sum_over_instances(const StoredValues& values, const Weights<F>& wires) const {
    if (values.count == 0) return {};
    return weighted_value_sum<Value, F>(vectors_, values, wires,
                                        instance_weights<F>(vectors_, point_.instances, inputs_.count));
  }

  void draw_coefficients() {
    const std::uint32_t fixed = circuit_->fixed_coefficients();
    coefficients_.resize(std::size_t{fixed} + circuit_->random_coefficients);
    parallel_for(coefficients_.size(), 4096, [&](std::size_t i) {
      coefficients_[i] = i < fixed ? lift<F>(reinterpret_cast<const Base*>(circuit_->coefficients.data())[i])
                                   : drawn<F, HostPlatform>(state_, static_cast<std::uint32_t>(i - fixed));
    });
  }

  /// The outputs that must be zero are not in the proof: they enter the claim as zeros.
  void claim_outputs() {
    point_.instances.resize(log_part_instances(*circuit_, inputs_.count));
    point_.left.resize(circuit_->layers.back().log_outputs);
    std::uint32_t index = 0;
    for (F& coordinate : point_.instances) coordinate = drawn<F, HostPlatform>(state_, index++);
    for (F& coordinate : point_.left) coordinate = drawn<F, HostPlatform>(state_, index++);

    output_eq_.fill(vectors_, point_.left);
    const std::uint32_t sent = circuit_->outputs - circuit_->zero_outputs;
    const StoredValues values{outputs_.data(), sent * circuit_->output_bytes(), sent, circuit_->zero_outputs};
    claim_ = circuit_->random_coefficients > 0 ? sum_over_instances<F>(values, output_eq_.weights())
                                               : sum_over_instances<Base>(values, output_eq_.weights());
  }

  template <class Message>
  Message receive() {
    Message message;
    std::memcpy(static_cast<void*>(&message), messages_.data(), sizeof(Message));
    messages_ = messages_.subspan(sizeof(Message));
    state_ = absorbed<HostPlatform>(state_, message);
    return message;
  }

  /// Runs one round for each coordinate of `point`, from the top one down, and replaces the coordinate by the
  /// round's challenge. In a round over the wires the claim is q(0) + q(1). In a round over the instances it
  /// is (1 − t)·q(0) + t·q(1), where t is the coordinate's old value.
  template <unsigned Degree>
  void run_rounds(std::vector<F>& point) {
    for (std::size_t bit = point.size(); bit-- > 0;) {
      const auto sent = receive<RoundSums<F, Degree>>();
      const F& constant = sent.at[0];
      F linear = &point == &point_.instances ? (claim_ - constant) * point[bit].inverse()
                                             : claim_ - constant - constant;
      const F x = point[bit] = challenge_of<F>(state_);
      F higher{};
      for (unsigned k = Degree; --k > 0;) {
        linear = linear - sent.at[k];
        higher = (higher + sent.at[k]) * x;
      }
      claim_ = (higher + linear) * x + constant;
    }
  }

  /// The public-input gates' contribution to the layer's claim.
  [[nodiscard]] F public_gate_sum(const GateList& gates) const {
    std::vector<F> weights(gates.size());
    for (std::uint32_t gate = 0, row = 0; gate < gates.size(); ++gate) {
      while (gates.starts[row + 1] <= gate) ++row;
      weights[gate] = output_eq_.weights()[row];
    }
    const std::size_t skipped = std::size_t{inputs_.private_values} * sizeof(Base);
    return sum_over_instances<Base>(
        {inputs_.bytes.data() + skipped, input_bytes(), gates.size(), 0, gates.first.data()},
        {weights.data()});
  }

  /// Reduces the claim about the layer's outputs to one about its inputs. Returns false if the sumcheck
  /// fails.
  [[nodiscard]] bool check_layer(const Layer& layer) {
    output_eq_.fill(vectors_, point_.left, point_.right, mix_);
    GateSums<F> gate_sums{&vectors_, coefficients_.data(), output_eq_.weights()};
    claim_ = claim_ - gate_sums.weighted_sum(layer.constants) - public_gate_sum(layer.publics);

    point_.left.resize(layer.log_inputs);
    point_.right.clear();
    if (layer.powers.empty()) {
      if (!layer.is_linear()) run_rounds<2>(point_.instances);
      run_rounds<2>(point_.left);
    } else {
      run_rounds<5>(point_.instances);
      run_rounds<6>(point_.left);
    }
    const F left = receive<F>();
    left_eq_.fill(vectors_, point_.left);
    gate_sums.firsts = left_eq_.weights();
    claim_ = claim_ - left * gate_sums.weighted_sum(layer.sums) -
             fifth_power(left) * gate_sums.weighted_sum(layer.powers);
    if (layer.products.empty()) return std::exchange(claim_, left).is_zero();

    point_.right.resize(layer.log_inputs);
    run_rounds<2>(point_.right);
    const F right = receive<F>();
    mix_ = challenge_of<F>(state_);
    right_eq_.fill(vectors_, point_.right);
    gate_sums.seconds = right_eq_.weights();
    return std::exchange(claim_, left + right * mix_) ==
           left * right * gate_sums.weighted_sum(layer.products);
  }

  const Circuit* circuit_;
  Instances inputs_;
  PartHead head_;
  std::span<const std::byte> outputs_;
  std::span<const std::byte> messages_;
  std::span<const std::byte> opening_;
  cpu::Vectors vectors_{best_isa()};
  Hash state_{};
  std::vector<F> coefficients_;
  InputPoints<F> point_;
  EqTable<F> output_eq_, left_eq_, right_eq_;
  F mix_{};
  F claim_{};
};

template <class T>
std::optional<std::size_t> first_noncanonical(std::span<const std::byte> bytes) {
  const auto is_noncanonical = [&](std::size_t i) {
    T element;
    std::memcpy(static_cast<void*>(&element), bytes.data() + i * sizeof(T), sizeof(T));
    return !element.is_canonical();
  };
  std::atomic<bool> found = false;
  parallel_for(bytes.size() / sizeof(T), std::size_t{1} << 18, [&](std::size_t i) {
    if (is_noncanonical(i)) found = true;
  });
  if (!found) return std::nullopt;
  std::size_t first = 0;
  while (!is_noncanonical(first)) ++first;
  return first;
}

}  // namespace

std::optional<std::size_t> find_noncanonical(FieldId field, std::span<const std::byte> bytes) {
  return with_fields(field, [&]<class Base, class F>() { return first_noncanonical<Base>(bytes); });
}

std::optional<std::string> find_fault(const Circuit& circuit, const Instances& instances,
                                      std::span<const std::byte> part) {
  if (instances.count == 0 || instances.count > max_part_instances(circuit)) {
    return fmt::format("a part has {}, and one of this circuit can have 1 to {}",
                       format_count(instances.count, "instance"), format_count(max_part_instances(circuit)));
  }
  if (has_commitment(circuit.field) ? security_bits(circuit, instances.count) < required_security_bits
                                    : instances.is_public_only)
    return fmt::format("a proof of this circuit has fewer than {} bits of security", required_security_bits);
  const PartSize size = part_size(circuit, instances.count);
  if (part.size() < size.opening_start() || part.size() > size.max_bytes()) {
    return fmt::format("a part has {}, and this circuit needs {} to {} for {}",
                       format_count(part.size(), "byte"), format_count(size.opening_start()),
                       format_count(size.max_bytes()), format_count(instances.count, "instance"));
  }
  return with_fields(circuit.field, [&]<class Base, class F>() -> std::optional<std::string> {
    const auto outputs = part.subspan(sizeof(PartHead), size.output_bytes);
    if ((circuit.random_coefficients > 0 ? first_noncanonical<F>(outputs)
                                         : first_noncanonical<Base>(outputs)) ||
        first_noncanonical<F>(part.subspan(size.messages_start(), size.message_bytes)))
      return "it has a value that is not below the modulus";
    try {
      PartVerifier<F>(circuit, instances, size, part).verify();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::rejected) throw;
      return error.what();
    }
    return std::nullopt;
  });
}

}  // namespace proofmill::gkr
