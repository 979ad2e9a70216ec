#include "proofs/groth16/prepared_key.hpp"

#include <array>
#include <vector>

#include "proofs/groth16/key.hpp"
#include "proofs/groth16/slice.hpp"

namespace proofmill::groth16 {
namespace {

std::array<std::uint32_t, 5> numbers_of(const Shape& shape) {
  return {static_cast<std::uint32_t>(shape.curve), static_cast<std::uint32_t>(shape.form), shape.wires,
          shape.public_signals, shape.log_domain};
}

void transfer_wires(PreparedWriter& file, const WireSet& set, std::uint32_t /*wires*/) {
  file.array(set.words());
}

void transfer_wires(PreparedReader& file, WireSet& set, std::uint32_t wires) {
  Buffer<std::uint64_t> words;
  file.array(words);
  if (words.size() != blocks_for(wires)) throw file.damaged("a length is wrong");
  set = WireSet(std::move(words));
}

void transfer_share(PreparedWriter& file, const std::optional<Share>& share) {
  file.array(share ? std::vector{*share} : std::vector<Share>{});
}

void transfer_share(PreparedReader& file, std::optional<Share>& share) {
  std::vector<Share> found;
  file.array(found);
  if (!found.empty()) share = found.front();
}

/// Writes or reads the key, depending on the type of `file`. `transfer_points(array, wires)` does so for an
/// array of a query, whose `wires` are null for H. Any change here needs a new version in
/// proofs/prepared_file.cpp.
void transfer_key(auto& file, auto& key, const auto& transfer_points) {
  file.expect(numbers_of(key.circuit.shape));
  for (auto* point : {&key.verifying.alpha, &key.beta_g1, &key.delta_g1}) file.value(*point);
  for (auto* point : {&key.verifying.beta, &key.verifying.gamma, &key.verifying.delta}) file.value(*point);
  file.array(key.verifying.inputs);
  transfer_share(file, key.share);
  for (auto* set : {&key.a_wires, &key.b_wires, &key.l_wires})
    transfer_wires(file, *set, key.circuit.shape.wires);
  for (auto* matrix : {&key.circuit.a, &key.circuit.b, &key.circuit.c}) {
    file.array(matrix->row_start);
    file.array(matrix->terms);
    file.array(matrix->dictionary);
  }
  const auto query = [&](auto& points, const WireSet* wires) {
    transfer_points(points.points, wires);
    transfer_points(points.logarithms, wires);
  };
  query(key.a, &key.a_wires);
  query(key.b_g1, &key.b_wires);
  query(key.l, &key.l_wires);
  query(key.h, nullptr);
  query(key.b_g2, &key.b_wires);
}

void transfer_key(auto& file, auto& key) {
  transfer_key(file, key, [&](auto& array, const WireSet* /*wires*/) { file.array(array); });
}

/// Where a share's points lie in one query of a whole key.
std::vector<PreparedReader::Range> ranges_of(Share share, const Shape& shape, const WireSet* wires) {
  if (wires == nullptr) {
    const auto [first, end] = share.rows(shape.h_size());
    return {{first, end}};
  }
  const auto place = [&](std::uint64_t wire) {
    return wire < shape.wires ? wires->place(wire) : wires->size();
  };
  std::vector<PreparedReader::Range> ranges;
  for (std::uint32_t round = 0; round < Share::rounds; ++round) {
    const auto [first, end] = share.wires(shape.wires, round);
    ranges.push_back({place(first), place(end)});
  }
  return ranges;
}

}  // namespace

void write_prepared_key(const AnyKey& key, PreparedWriter& file) {
  std::visit([&](const auto& typed) { transfer_key(file, typed); }, key.key);
}

AnyKey read_prepared_key(PreparedReader& file, const Shape& shape) {
  return with_curve(shape.curve, [&]<class Curve>(Curve) {
    ProvingKey<Curve> key{};
    key.circuit.shape = shape;
    transfer_key(file, key);
    return AnyKey{std::move(key)};
  });
}

AnyKey read_prepared_slice(PreparedReader& file, const Shape& shape, Share share) {
  return with_curve(shape.curve, [&]<class Curve>(Curve) {
    ProvingKey<Curve> key{};
    key.circuit.shape = shape;
    transfer_key(file, key, [&](auto& array, const WireSet* wires) {
      file.array_ranges(array, ranges_of(share, shape, wires));
    });
    key.share = share;
    for (WireSet* set : {&key.a_wires, &key.b_wires, &key.l_wires}) *set = wires_of(share, shape.wires, *set);
    return AnyKey{std::move(key)};
  });
}

}  // namespace proofmill::groth16
