#include "proofs/groth16/key_bytes.hpp"

#include "proofs/groth16/key.hpp"

namespace proofmill::groth16 {

KeyBytes measure_key(const AnyKey& key) {
  const auto bytes_of = [](const auto& values) { return std::span(values).size_bytes(); };
  KeyBytes bytes;
  const auto add_query = [&]<class Group>(const Query<Group>& query) {
    bytes.held += bytes_of(query.points) + bytes_of(query.logarithms);
    bytes.expanded += query.logarithms.size() * sizeof(Affine<Group>);
    bytes.on_card += query.size() * sizeof(Affine<Group>);
  };
  std::visit(
      [&](const auto& typed) {
        for (const Matrix* matrix : {&typed.circuit.a, &typed.circuit.b, &typed.circuit.c})
          bytes.on_card +=
              bytes_of(matrix->row_start) + bytes_of(matrix->terms) + bytes_of(matrix->dictionary);
        bytes.held = bytes.on_card + bytes_of(typed.verifying.inputs);
        for (const WireSet* wires : {&typed.a_wires, &typed.b_wires, &typed.l_wires})
          bytes.held += wires->words().size_bytes() + wires->ranks().size_bytes();
        for (const auto* query : {&typed.a, &typed.b_g1, &typed.l, &typed.h}) add_query(*query);
        add_query(typed.b_g2);
      },
      key.key);
  return bytes;
}

}  // namespace proofmill::groth16
