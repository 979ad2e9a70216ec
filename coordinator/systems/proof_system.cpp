#include "coordinator/systems/proof_system.hpp"

#include <fmt/core.h>

namespace proofmill {

const ProofSystem& require_system(const ProofSystems& systems, System system) {
  if (const auto found = systems.find(system); found != systems.end()) return *found->second;
  throw bad_input(fmt::format("this coordinator was built without {}", name_of(system)),
                  fmt::format("docs/{}.md says how to build it in", name_of(system)));
}

}  // namespace proofmill
