#include "proofs/groth16/circuit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/error.hpp"
#include "base/text.hpp"
#include "math/ntt/roots.hpp"

namespace proofmill::groth16 {

unsigned max_log_domain(CurveId curve) {
  return with_curve(curve,
                    []<class Curve>(Curve) { return std::min(two_adicity<typename Curve::Fr> - 1, 30U); });
}

unsigned log_domain_for(CurveId curve, std::uint64_t constraints, std::uint32_t public_signals) {
  const auto log_domain = static_cast<unsigned>(std::bit_width(constraints + public_signals));
  if (log_domain > max_log_domain(curve)) {
    throw bad_input(fmt::format("{} need a domain of 2^{}, and the largest on {} is 2^{}",
                                format_count(constraints, "constraint"), log_domain, curve_name(curve),
                                max_log_domain(curve)));
  }
  return log_domain;
}

void require_fit(const Shape& shape, std::uint32_t wires) {
  if (wires != shape.wires) {
    throw bad_input(fmt::format("the witness holds {}, but the key expects {}", format_count(wires, "value"),
                                format_count(shape.wires)));
  }
}

}  // namespace proofmill::groth16
