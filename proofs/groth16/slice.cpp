#include "proofs/groth16/slice.hpp"

#include "proofs/groth16/key.hpp"

namespace proofmill::groth16 {
namespace {

template <class T>
Buffer<T> copy(const Buffer<T>& values) {
  return Buffer<T>::copy_of(values);
}

Matrix copy(const Matrix& matrix) {
  return {copy(matrix.row_start), copy(matrix.terms), copy(matrix.dictionary)};
}

/// `take` cuts whichever of its two forms the query has.
template <class Group>
Query<Group> cut(const Query<Group>& query, const auto& take) {
  if (query.logarithms.empty()) return {take(query.points), {}};
  return {{}, take(query.logarithms)};
}

template <class Curve>
ProvingKey<Curve> slice(const ProvingKey<Curve>& whole, Share share) {
  const Circuit& circuit = whole.circuit;
  ProvingKey<Curve> key{{circuit.shape, copy(circuit.a), copy(circuit.b), copy(circuit.c)},
                        whole.verifying,
                        whole.beta_g1,
                        whole.delta_g1};
  key.share = share;
  const auto own_of = [&](const WireSet& all) { return wires_of(share, circuit.shape.wires, all); };
  const auto gatherer = [](const WireSet& all, const WireSet& some) {
    return [&](const auto& values) {
      return some.gather([&](std::size_t wire) { return values[all.place(wire)]; });
    };
  };
  key.a_wires = own_of(whole.a_wires);
  key.b_wires = own_of(whole.b_wires);
  key.l_wires = own_of(whole.l_wires);
  key.a = cut(whole.a, gatherer(whole.a_wires, key.a_wires));
  key.b_g1 = cut(whole.b_g1, gatherer(whole.b_wires, key.b_wires));
  key.b_g2 = cut(whole.b_g2, gatherer(whole.b_wires, key.b_wires));
  key.l = cut(whole.l, gatherer(whole.l_wires, key.l_wires));
  key.h = cut(whole.h, [rows = share.rows(circuit.shape.h_size())]<class T>(const Buffer<T>& values) {
    return Buffer<T>::copy_of(std::span(values).subspan(rows.first, rows.second - rows.first));
  });
  return key;
}

}  // namespace

WireSet wires_of(Share share, std::uint32_t wires) {
  Buffer<std::uint64_t> words(blocks_for(wires));
  for (std::uint32_t round = 0; round < Share::rounds; ++round) {
    for (auto [wire, end] = share.wires(wires, round); wire < end; ++wire)
      words[wire / 64] |= std::uint64_t{1} << (wire % 64);
  }
  return WireSet(std::move(words));
}

WireSet wires_of(Share share, std::uint32_t wires, const WireSet& among) {
  const WireSet own = wires_of(share, wires);
  return WireSet::exactly(wires,
                          [&](std::size_t wire) { return own.contains(wire) && among.contains(wire); });
}

AnyKey slice_key(const AnyKey& whole, Share share) {
  return std::visit([&](const auto& typed) { return AnyKey{slice(typed, share)}; }, whole.key);
}

std::uint64_t count_points(const AnyKey& key) {
  return std::visit(
      [](const auto& typed) {
        return typed.a.size() + typed.b_g1.size() + typed.b_g2.size() + typed.l.size() + typed.h.size();
      },
      key.key);
}

std::uint64_t share_of(std::uint64_t count, Share share) {
  return static_cast<std::uint64_t>(static_cast<double>(count) * share.fraction());
}

std::uint64_t slice_bytes(std::uint64_t key_bytes, Share share) {
  return key_bytes / 7 + share_of(key_bytes - key_bytes / 7, share);
}

}  // namespace proofmill::groth16
