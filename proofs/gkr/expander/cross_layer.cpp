// A cross-layer gate may read any earlier layer. So a gate's input is two numbers, a layer and an offset, and
// a segment's input width and a child's input offset are lists, with a number for each layer.

#include "proofs/gkr/expander/cross_layer.hpp"

namespace proofmill::gkr {
namespace {

constexpr std::uint64_t numbers_per_input = 2;

void skip_numbers(Cursor& cursor, std::uint64_t count) {
  for (; count > 0; --count) cursor.number();
}

void skip_list(Cursor& cursor) { skip_numbers(cursor, cursor.count(8)); }

void skip_gate(Cursor& cursor, FieldId field, std::uint64_t inputs) {
  skip_numbers(cursor, inputs * numbers_per_input + 1);
  switch (cursor.number(1)) {
    case 1: cursor.wide_number(element_bytes(field)); break;
    case 2: break;
    case 3: cursor.number(); break;
    default: throw cursor.damaged("a coefficient has an unknown tag");
  }
}

void skip_segment(Cursor& cursor, FieldId field) {
  skip_list(cursor);
  cursor.number();
  for (std::uint64_t children = cursor.count(16); children > 0; --children) {
    cursor.number();
    for (std::uint64_t places = cursor.count(16); places > 0; --places) {
      skip_list(cursor);
      cursor.number();
    }
  }
  for (const std::uint64_t inputs : {2U, 1U, 0U}) {
    for (std::uint64_t gates = cursor.count(9); gates > 0; --gates) skip_gate(cursor, field, inputs);
  }
  for (std::uint64_t gates = cursor.count(25); gates > 0; --gates) {
    cursor.number();
    skip_gate(cursor, field, cursor.count(8 * numbers_per_input));
  }
}

}  // namespace

bool is_cross_layer_circuit(Cursor cursor) {
  try {
    const FieldId field = cursor.field();
    skip_numbers(cursor, 3);
    const std::uint64_t segments = cursor.count(7 * 8);
    for (std::uint64_t i = 0; i < segments; ++i) skip_segment(cursor, field);
    skip_list(cursor);
    return segments > 0 && cursor.rest().empty();
  } catch (const Error&) {
    return false;
  }
}

}  // namespace proofmill::gkr
