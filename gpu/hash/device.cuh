#pragma once

// hash::Device on a card: the order of the kernels, and the small sums that the host finishes.

#include <bit>
#include <vector>

#include "gpu/commitment/bit_fold.cuh"
#include "gpu/commitment/device.cuh"
#include "gpu/hash/device.hpp"
#include "gpu/hash/instance_rounds.cuh"
#include "gpu/hash/opening.cuh"
#include "gpu/hash/univariate_round.cuh"
#include "gpu/hash/witness.cuh"
#include "gpu/hash/word_rounds.cuh"
#include "math/binary/tables.hpp"

namespace proofmill::hash::card {
namespace {

class DeviceOnCard final : public CommitmentOnCard<Gf128, Device> {
 public:
  explicit DeviceOnCard(ProofQueue& queue) : CommitmentOnCard(queue), memory_(&queue) {}

  void load_blocks(Circuit circuit, std::span<const std::uint64_t> inputs) override {
    start_batch(circuit, inputs.size() / shape_of(circuit).input_words);
    inputs_ = memory_->input_memory().take<std::uint64_t>(instances_ * shape_.io_words());
    outputs_ = inputs_ + inputs.size();
    queue().write(inputs_, inputs);
    enter_workspace();
    make_instances(0, instances_);
  }

  // The nodes lie in one array, so an instance's inputs are its children's outputs.
  Digest load_tree(Circuit circuit, std::span<const std::byte> leaves) override {
    const std::size_t padded = std::bit_ceil(leaves.size() / sizeof(Digest));
    start_batch(circuit, padded - 1);
    auto* const nodes = memory_->input_memory().take<Digest>(instances_ + padded);
    outputs_ = reinterpret_cast<std::uint64_t*>(nodes);
    inputs_ = reinterpret_cast<std::uint64_t*>(nodes + 1);
    auto* const leaf_words = reinterpret_cast<std::uint32_t*>(nodes + instances_);
    const std::size_t word_count = leaves.size() / sizeof(std::uint32_t);
    queue().upload(leaf_words, leaves);
    enter_workspace();
    queue().clear(leaf_words + word_count, padded * sizeof(Digest) - leaves.size());
    const bool big_endian = circuit == Circuit::sha256_node;
    if (big_endian) launch(queue(), swap_bytes_kernel, {blocks_for(word_count)}, leaf_words, word_count);
    for (std::size_t width = padded / 2; width > 0; width /= 2) make_instances(width - 1, 2 * width - 1);
    auto root = queue().read<Digest>(nodes);
    for (std::size_t i = 0; big_endian && i < root.size(); i += 4)
      std::reverse(root.data() + i, root.data() + i + 4);
    return root;
  }

  Digest commit_witness(std::span<const commitment::Level> levels) override {
    queue().begin("commit");
    return commit_message(buffers_.z, CommitmentBuffers<Gf128>(levels, workspace_));
  }

  std::array<Gf128, 64> univariate_round(std::span<const Gf128> r) override {
    queue().begin("univariate round");
    word_point_.assign(r.begin(), r.begin() + shape_.word_variables());
    fill_eq_table(queue(), r.subspan(word_point_.size()), tables_[eq_table]);
    queue().write(buffers_.images, extension_images());
    const std::size_t groups = instances_ * shape_.words() / group_words;
    launch(queue(), extended_products_kernel, {looping_blocks(queue(), groups), large_shared_bytes},
           buffers_.a, buffers_.b, groups, buffers_.images,
           reinterpret_cast<SlicedValues*>(buffers_.scratch));
    Gf128* const sums = cleared_sums(sizeof(UnivariateSums) / sizeof(Gf128));
    const auto sum_up = [&](const Gf128* bits, unsigned words, Gf128* target) {
      fold_over_instances(bits);
      launch(queue(), weigh_words_kernel, {blocks_for(instance_bits())}, buffers_.bit_sums, words,
             Point(word_point_), target);
    };
    sum_up(buffers_.z, 1, sums);
    sum_up(buffers_.scratch, group_words, sums + 64);
    return read_sums<UnivariateSums>().values();
  }

  Gf128 bind_univariate(std::span<const Gf128, 64> lagrange) override {
    queue().begin("word rounds");
    std::ranges::copy(lagrange, lagrange_.begin());
    write_images(Gf128::one(), {});
    queue().clear(tables_[a_table], (first_link_table - a_table) * tables_.size * sizeof(Gf128));
    std::vector<Gf128> other_point = word_point_;
    other_point.erase(other_point.begin() + 1, other_point.begin() + 6);
    const std::vector<Gf128> other_factors = binary::eq_table(other_point);
    const WordSums job{buffers_.z,
                       shape_.elements(),
                       instances_,
                       tables_[eq_table],
                       buffers_.images,
                       Point(std::span(word_point_).subspan(1, 5)),
                       Point(std::span(other_factors).first(shape_.words() / warp_threads))};
    launch(queue(), word_sums_kernel,
           {looping_blocks(queue(), instances_ * warp_threads), large_shared_bytes}, job, tables_[c_table],
           cleared_sums(1));
    operands_ = {buffers_.a, buffers_.b};
    spare_operands_ = {buffers_.scratch, buffers_.scratch + tables_.size * shape_.elements() / 2};
    operand_length_ = shape_.elements();
    word_challenges_.clear();
    return read_sums<Gf128>();
  }

  commitment::Quadratic<Gf128> word_round() override {
    const std::size_t index = word_challenges_.size();
    if (index == 0) {
      const WordRound round = word_round_of(operand_length_ / 2, 2, 9);
      launch(queue(), first_word_rounds_kernel, {word_blocks(round), large_shared_bytes}, round);
      first_rounds_ = read_sums<Biquadratic>();
      return first_rounds_.first_round(word_point_[1]);
    }
    if (index == 1) return first_rounds_.second_round(word_challenges_[0]);

    const WordRound round = word_round_of((operand_length_ + 2) / 4, index + 1, 2);
    Grid grid{word_blocks(round)};
    if (index == 2) {
      write_images(Gf128::one() + word_challenges_[0], word_challenges_[0]);
      grid.shared_bytes = large_shared_bytes;
    }
    launch(queue(), index == 2 ? word_round_kernel<true> : word_round_kernel<false>, grid, round,
           word_challenges_.back(), spare_operands_[0], spare_operands_[1]);
    std::swap(operands_, spare_operands_);
    operand_length_ = 2 * round.items;
    return read_sums<commitment::Quadratic<Gf128>>();
  }

  void bind_word(const Gf128& challenge) override {
    word_challenges_.push_back(challenge);
    if (word_challenges_.size() < word_point_.size()) return;
    launch(queue(), bind_kernel<Gf128>, {blocks_for(instances_)}, operands_[0], tables_[a_table], instances_,
           challenge);
    launch(queue(), bind_kernel<Gf128>, {blocks_for(instances_)}, operands_[1], tables_[b_table], instances_,
           challenge);
  }

  void start_instance_rounds(const Gf128& kappa, std::span<const LinkTerm> terms) override {
    queue().begin("instance rounds");
    PM_ASSERT(terms.size() <= max_link_terms);
    launch(queue(), scale_kernel, {blocks_for(instances_)}, tables_[c_table], instances_, kappa);
    for (const LinkTerm& term : terms) {
      PM_ASSERT(term.word_weights.size() == shape_.io_words() && term.ranges.size() <= tables_.size);
      std::vector<Gf128> powers{term.ratio};
      while (powers.size() < instance_variables(instances_)) powers.push_back(powers.back() * powers.back());
      queue().write(buffers_.word_weights, term.word_weights);
      queue().write(buffers_.ranges, term.ranges);
      const LinkJob job{inputs_,
                        outputs_,
                        shape_,
                        instances_,
                        buffers_.word_weights,
                        buffers_.ranges,
                        static_cast<unsigned>(term.ranges.size()),
                        Point(powers)};
      launch(queue(), link_tables_kernel, {blocks_for(tables_.size)}, job, tables_[tables_.count],
             tables_[tables_.count + 1]);
      tables_.count += 2;
    }
  }

  Cubic instance_round() override {
    launch(queue(), instance_round_kernel, {looping_blocks(queue(), tables_.size / 2)}, tables_,
           cleared_sums(3));
    return read_sums<Cubic>();
  }

  void bind_instance(const Gf128& challenge) override { tables_.bind(queue(), challenge); }

  Operands bound_operands() override {
    PM_ASSERT(tables_.size == 1);
    return queue().read<Operands>(tables_[a_table]);
  }

  std::vector<Gf128> fold_instances(std::span<const Gf128> rho) override {
    queue().begin("lincheck");
    fill_eq_table(queue(), rho, buffers_.tables);
    fold_over_instances(buffers_.z);
    return queue().read_array<Gf128>(buffers_.bit_sums, instance_bits());
  }

  void fold_rows(std::span<const Gf128> row_factors, std::span<const Gf128> point,
                 std::span<const Gf128, 128> bit_images) override {
    queue().begin("open");
    const unsigned rows = first_level().rows;
    PM_ASSERT(row_factors.size() >= rows && point.size() == first_level().log_columns);
    const Tables& tables = start_opening();
    Gf128* const images = cleared_sums(128 + rows);
    Gf128* const factors = images + bit_images.size();
    queue().write(images, bit_images);
    queue().write(factors, row_factors.first(rows));
    launch(queue(), fold_rows_kernel, {tables.size * column_lanes / block_threads}, buffers_.z, rows, factors,
           tables[0]);
    launch(queue(), ring_switch_weights_kernel, {looping_blocks(queue(), tables.size), large_shared_bytes},
           Point(point), images, tables[1]);
  }

 private:
  void start_batch(Circuit circuit, std::size_t instances) {
    PM_ASSERT(instances > 0 && instance_variables(instances) <= max_instance_variables);
    circuit_ = circuit;
    shape_ = shape_of(circuit);
    instances_ = instances;
    queue().begin("upload");
  }

  void enter_workspace() {
    const unsigned variables = instance_variables(instances_);
    workspace_ = memory_->take_workspace();
    queue().begin(first_kernel_phase);
    buffers_ = WitnessBuffers(shape_, variables, workspace_);
    tables_ = {buffers_.tables, buffers_.spare_tables, first_link_table, std::size_t{1} << variables};
    clear_instances_until(buffers_.z, tables_.size);
    clear_instances_until(buffers_.scratch,
                          (instances_ + fold_step_rows - 1) / fold_step_rows * fold_step_rows);
  }

  void clear_instances_until(Gf128* bits, std::size_t end) {
    queue().clear(bits + instances_ * shape_.elements(),
                  (end - instances_) * shape_.elements() * sizeof(Gf128));
  }

  void make_instances(std::size_t begin, std::size_t end) {
    make_witness(queue(), circuit_,
                 {inputs_, outputs_, buffers_.a, buffers_.b, buffers_.z, static_cast<unsigned>(begin),
                  static_cast<unsigned>(end)});
  }

  [[nodiscard]] unsigned instance_bits() const { return 64 * shape_.words(); }

  /// The weights are at the start of the tables' buffer.
  void fold_over_instances(const Gf128* bits) {
    fold_bits(queue(), {bits, instances_, instance_bits()}, buffers_.tables, buffers_.bit_sums);
  }

  /// Sets the map that binds an element's two words to λ, and adds them with these factors.
  void write_images(Gf128 low_factor, Gf128 high_factor) {
    std::array<Gf128, 128> images;
    for (unsigned v = 0; v < 64; ++v) {
      images[v] = low_factor * lagrange_[v];
      images[64 + v] = high_factor * lagrange_[v];
    }
    queue().write(buffers_.images, images);
  }

  /// The items are weighed by the coordinates of r from `first_coordinate`.
  [[nodiscard]] WordRound word_round_of(unsigned items, std::size_t first_coordinate, unsigned sums) {
    return {operands_[0],      operands_[1],
            operand_length_,   items,
            instances_,        tables_[eq_table],
            buffers_.images,   Point(std::span(word_point_).subspan(first_coordinate)),
            cleared_sums(sums)};
  }

  [[nodiscard]] std::size_t word_blocks(const WordRound& round) const {
    return looping_blocks(queue(), instances_ * round.items);
  }

  ProofQueue* memory_;
  Circuit circuit_{};
  CircuitShape shape_{};
  std::size_t instances_ = 0;
  std::uint64_t* inputs_ = nullptr;
  std::uint64_t* outputs_ = nullptr;
  gpu::Arena workspace_;
  WitnessBuffers buffers_;
  Tables tables_;

  std::vector<Gf128> word_point_;
  std::array<Gf128, 64> lagrange_;
  std::vector<Gf128> word_challenges_;
  Biquadratic first_rounds_;
  std::array<Gf128*, 2> operands_{};  ///< a and b, as far as they are bound.
  std::array<Gf128*, 2> spare_operands_{};
  unsigned operand_length_ = 0;
};

}  // namespace
}  // namespace proofmill::hash::card
