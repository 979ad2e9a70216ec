#include "proofs/system.hpp"

#include "base/disk.hpp"

namespace proofmill {

System system_of_key(const std::string& path) {
  constexpr std::string_view layered = "CIRCUIT";
  std::string start(layered.size(), ' ');
  const bool has_start = DiskFile::open_to_read(path).read(0, std::as_writable_bytes(std::span(start)));
  return has_start && start == layered ? System::gkr : System::groth16;
}

}  // namespace proofmill
