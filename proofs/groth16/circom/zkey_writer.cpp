#include <array>
#include <limits>

#include "base/text.hpp"
#include "math/ntt/roots.hpp"
#include "proofs/groth16/circom/zkey.hpp"
#include "proofs/groth16/circom/zkey_layout.hpp"
#include "proofs/groth16/query_points.hpp"

namespace proofmill::circom {
namespace {

/// Gathers small writes into large ones.
class Writer {
 public:
  explicit Writer(OutputFile& out) : out_(&out) {}

  template <class... Values>
  void put(const Values&... values) {
    (append(std::as_bytes(std::span(&values, 1))), ...);
  }

  template <class... Values>
  void section(std::uint32_t id, const Values&... values) {
    put(id, std::uint64_t{(sizeof values + ...)}, values...);
  }

  /// A section of `point_at(i)` for i in [first, end).
  template <class PointAt>
  void points(std::uint32_t id, std::size_t first, std::size_t end, const PointAt& point_at) {
    put(id, std::uint64_t{(end - first) * sizeof point_at(0)});
    for (std::size_t i = first; i < end; ++i) put(point_at(i));
  }

  void flush() {
    out_->write(pending_);
    pending_.clear();
  }

 private:
  void append(std::span<const std::byte> bytes) {
    pending_.insert(pending_.end(), bytes.begin(), bytes.end());
    if (pending_.size() >= std::size_t{1} << 20) flush();
  }

  OutputFile* out_;
  Bytes pending_;
};

template <class Fr>
void write_matrices(Writer& writer, const groth16::Circuit& circuit) {
  const std::size_t count = circuit.a.terms.size() + circuit.b.terms.size();
  if (count > std::numeric_limits<std::uint32_t>::max()) {
    throw bad_input("A and B have " + format_count(count) + " entries, more than a zkey can count");
  }
  writer.put(zkey::matrices_section, std::uint64_t{4 + count * sizeof(zkey::MatrixEntry)},
             static_cast<std::uint32_t>(count));
  for (const std::uint32_t which : {0U, 1U}) {
    const groth16::Matrix& matrix = which == 0 ? circuit.a : circuit.b;
    std::vector<U256> stored;
    for (const auto& coefficient : matrix.dictionary)
      stored.push_back(Fr::from_plain(coefficient.montgomery).raw);
    for (std::uint32_t constraint = 0; constraint < circuit.shape.domain(); ++constraint) {
      const std::size_t row = reverse_bits(constraint, circuit.shape.log_domain);
      for (std::size_t i = matrix.row_start[row]; i < matrix.row_start[row + 1]; ++i) {
        writer.put(which, constraint, matrix.terms[i].wire, stored[matrix.terms[i].coefficient]);
      }
    }
  }
}

template <class Group>
void write_query(Writer& writer, std::uint32_t id, std::size_t first, std::size_t end, const WireSet& wires,
                 const groth16::Query<Group>& query) {
  const groth16::QueryPoints points(query);
  writer.points(id, first, end, [&](std::size_t wire) {
    return wires.contains(wire) ? points.get()[wires.place(wire)] : Affine<Group>{};
  });
}

template <class Curve>
void write_key(const groth16::ProvingKey<Curve>& key, Writer& writer) {
  const groth16::Shape& shape = key.circuit.shape;
  const auto& verifying = key.verifying;
  constexpr auto q = Curve::Fq::Mod::value;
  constexpr auto r = Curve::Fr::Mod::value;
  writer.put(std::array{'z', 'k', 'e', 'y'}, zkey::version, zkey::ceremony_section);
  writer.section(zkey::protocol_section, zkey::groth16_protocol);
  writer.section(zkey::header_section, std::uint32_t{sizeof q}, q, std::uint32_t{sizeof r}, r, shape.wires,
                 shape.public_signals, static_cast<std::uint32_t>(shape.domain()),
                 zkey::HeaderPoints<Curve>{verifying.alpha, key.beta_g1, verifying.beta, verifying.gamma,
                                           key.delta_g1, verifying.delta});
  writer.points(zkey::inputs_section, 0, verifying.inputs.size(),
                [&](std::size_t i) { return verifying.inputs[i]; });
  write_matrices<typename Curve::Fr>(writer, key.circuit);
  write_query(writer, zkey::a_section, 0, shape.wires, key.a_wires, key.a);
  write_query(writer, zkey::b_g1_section, 0, shape.wires, key.b_wires, key.b_g1);
  write_query(writer, zkey::b_g2_section, 0, shape.wires, key.b_wires, key.b_g2);
  write_query(writer, zkey::l_section, shape.public_signals + 1, shape.wires, key.l_wires, key.l);
  const groth16::QueryPoints h(key.h);
  writer.points(zkey::h_section, 0, shape.domain(),
                [&](std::size_t i) { return h.get()[reverse_bits(i, shape.log_domain)]; });
  const std::array<std::byte, 64> circuit_hash{};
  writer.section(zkey::ceremony_section, circuit_hash, std::uint32_t{0});
}

}  // namespace

void write_zkey(const groth16::AnyKey& key, OutputFile& out) {
  if (key.shape().form != groth16::Form::snarkjs)
    throw bad_input("a zkey cannot hold a key in bellman's form");
  Writer writer(out);
  std::visit([&](const auto& typed) { write_key(typed, writer); }, key.key);
  writer.flush();
}

}  // namespace proofmill::circom
