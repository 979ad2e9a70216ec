#include "systems/groth16/synthesis/wasm/loops.hpp"

#include <algorithm>

namespace proofmill::wasm {

std::vector<bool> find_steps_in_loops(const Routine& routine) {
  std::vector<bool> in_loop(routine.steps.size());
  std::vector<bool> is_passed(routine.labels);
  std::vector<bool> is_awaited(routine.labels);
  std::size_t open_loops = 0;
  for (std::size_t i = routine.steps.size(); i-- > 0;) {
    const Step& step = routine.steps[i];
    if (step.op == Op::label) {
      is_passed[step.number] = true;
      if (is_awaited[step.number]) --open_loops;
    } else if ((step.op == Op::jump_if || step.op == Op::jump_unless) && !is_passed[step.number] &&
               !is_awaited[step.number]) {
      is_awaited[step.number] = true;
      ++open_loops;
    }
    in_loop[i] = open_loops > 0;
  }
  return in_loop;
}

std::vector<std::uint32_t> most_read_variables(const Routine& routine, const std::vector<bool>& in_loop,
                                               std::size_t count) {
  std::vector<std::size_t> reads(routine.variables);
  for (std::size_t i = 0; i < routine.steps.size(); ++i) {
    for (const std::uint32_t slot : {routine.steps[i].a.slot, routine.steps[i].b.slot}) {
      if (in_loop[i] && slot != 0 && slot < routine.variables && !routine.is_wide[slot]) ++reads[slot];
    }
  }
  std::vector<std::uint32_t> chosen;
  while (chosen.size() < count) {
    const auto most = std::ranges::max_element(reads);
    if (std::exchange(*most, 0) == 0) break;
    chosen.push_back(static_cast<std::uint32_t>(most - reads.begin()));
  }
  return chosen;
}

}  // namespace proofmill::wasm
