#include "proofs/filecoin/witness/wire_writer.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>

#include "base/error.hpp"
#include "proofs/poseidon/constants.hpp"

namespace proofmill::filecoin {

using poseidon::Path;

WireWriter::WireWriter(std::span<WitnessBlock> blocks, std::span<const U256> signals)
    : blocks_(blocks), unmatched_signals_(signals) {
  bits(1, 1);
  elements(signals);
}

void WireWriter::element_bits(const U256& element) {
  for (unsigned i = 0; i < 4; ++i) bits(element.limb[i], i < 3 ? 64 : 63);
}

bool WireWriter::mark(const U256& value) {
  if (poseidon::is_bit(value)) {
    bits(value.limb[0], 1);
    return false;
  }
  mark_listed(1);
  return true;
}

void WireWriter::mark_listed(unsigned count) {
  outline_.listed += count;
  for (; count > 64; count -= 64) append(0, ~std::uint64_t{0}, 64);
  append(0, ~std::uint64_t{0} >> (64 - count), count);
}

void WireWriter::element(const U256& value) {
  if (mark(value)) outline_.known.push_back({value, static_cast<std::uint32_t>(outline_.listed - 1)});
}

void WireWriter::elements(std::span<const U256> values) {
  for (const U256& value : values) element(value);
}

void WireWriter::input(const U256& value) {
  require(!unmatched_signals_.empty() && unmatched_signals_.front() == value,
          "it answers other challenges than this request gives");
  unmatched_signals_ = unmatched_signals_.subspan(1);
}

void WireWriter::mark_level(const poseidon::Level& level, bool lists_siblings, bool own_is_hash) {
  if (lists_siblings) {
    bits(level.position, static_cast<unsigned>(std::countr_zero(level.arity)));
    for (const U256& sibling : std::span(level.siblings, level.arity - 1)) mark(sibling);
  }
  if (level.arity == 8) {
    // The NOR and the AND of the position's two lowest bits.
    bits(level.position % 4 == 0 ? 1 : 0, 1);
    bits(level.position % 4 == 3 ? 1 : 0, 1);
  }
  level.for_each_pick([&](const U256* child) {
    if (child == level.own && own_is_hash) {
      mark_listed(1);
    } else {
      mark(*child);
    }
  });
  mark_listed(poseidon::wire_count(level.arity));
}

void WireWriter::note_path(poseidon::Outline& outline, std::vector<PathCause>& causes, Path path,
                           std::initializer_list<std::span<const U256>> inputs, const char* cause) const {
  path.first_input = static_cast<std::uint32_t>(outline.inputs.size());
  path.first_value = static_cast<std::uint32_t>(outline.listed);
  outline.paths.push_back(path);
  causes.push_back({path.first_input, subjects_.size() - 1, cause});
  for (const auto& part : inputs) outline.inputs.insert(outline.inputs.end(), part.begin(), part.end());
}

void WireWriter::require_hash(std::span<const U256> inputs, const U256& hash, const char* cause) {
  note_path(unwired_, unwired_causes_, {{static_cast<std::uint8_t>(inputs.size())}}, {inputs, {&hash, 1}},
            cause);
}

void WireWriter::path(poseidon::PathShape shape, std::uint32_t index, std::span<const U256> leaf,
                      std::span<const U256> siblings, const U256& root, const char* cause) {
  note_path(outline_, causes_, {shape, index}, {leaf, siblings, {&root, 1}}, cause);
  if (leaf.size() > 1) mark_listed(poseidon::wire_count(shape.leaf_inputs));
  for (unsigned bit = 0; bit < shape.index_bits; bit += poseidon::level_bits(shape.index_bits - bit)) {
    const unsigned arity = 1U << poseidon::level_bits(shape.index_bits - bit);
    mark_level({leaf.data(), siblings.data(), arity, (index >> bit) & (arity - 1)}, shape.lists_siblings,
               bit > 0 || leaf.size() > 1);
    siblings = siblings.subspan(arity - 1);
  }
}

void WireWriter::replica_commitment(const U256& comm_c, const U256& comm_r_last, const U256& commitment) {
  path({.leaf_inputs = 2}, 0, std::array{comm_c, comm_r_last}, {}, commitment,
       "comm_r is not the hash of comm_c and comm_r_last");
}

U256 WireWriter::randomness(const U256& left, const U256& right) {
  std::array<U256, poseidon::wire_count(2)> values{};
  poseidon::WireCursors<poseidon::ScalarMath> wires{values.data()};
  std::array<Bls12Fr, poseidon::max_arity + 1> state{{{}, {left}, {right}}};
  poseidon::hash(state.data(), 2, &poseidon::scalar_constants()[poseidon::first_randomness_constant], wires);
  elements(values);
  return values.back();
}

void WireWriter::set_subject(std::string subject) { subjects_.push_back(std::move(subject)); }

void WireWriter::reject(std::size_t subject, const char* cause) const {
  throw Error(ErrorKind::rejected, fmt::format("{} is invalid: {}", subjects_[subject], cause));
}

const poseidon::Outline& WireWriter::finish(std::uint32_t wires) {
  const std::size_t written = 64 * closed_ + used_;
  if (written != wires || !unmatched_signals_.empty()) {
    throw bad_input(fmt::format("the vanilla proof gives {} wires, and the circuit has {}", written, wires));
  }
  if (used_ > 0) close_block();
  std::ranges::sort(outline_.paths, {}, [](const Path& path) {
    return std::tuple(path.shape.leaf_inputs, path.shape.index_bits, path.shape.lists_siblings,
                      path.first_input);
  });
  return outline_;
}

void WireWriter::check() const {
  compute(outline_, causes_, nullptr);
  compute(unwired_, unwired_causes_, nullptr);
}

void WireWriter::compute(const poseidon::Outline& outline, const std::vector<PathCause>& causes,
                         U256* values) const {
  const std::optional<Path> wrong = poseidon::fill(outline, values);
  if (!wrong) return;
  const PathCause& found = *std::ranges::find(causes, wrong->first_input, &PathCause::first_input);
  reject(found.subject, found.cause);
}

}  // namespace proofmill::filecoin
