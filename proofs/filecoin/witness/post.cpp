// A PoSt's circuit is a row of sectors, each with its challenges' paths in tree R. A WinningPoSt's 66
// challenges of one sector count as 66 sectors of one challenge each.

#include <fmt/core.h>

#include <array>

#include "proofs/filecoin/witness/circuits.hpp"

namespace proofmill::filecoin {
namespace {

struct Sector {
  std::uint64_t id;
  U256 comm_r;
  U256 comm_c{}, comm_r_last{};
};

void write_sector(const Sector& sector, std::span<const MerklePath> paths, std::uint8_t index_bits,
                  WireWriter& out) {
  constexpr const char* cause = "a path does not lead to comm_r_last";
  out.set_subject(fmt::format("the vanilla proof of sector {}", sector.id));
  out.elements(std::array{sector.comm_r_last, sector.comm_c, sector.comm_r});
  out.input(sector.comm_r);
  out.replica_commitment(sector.comm_c, sector.comm_r_last, sector.comm_r);
  for (const MerklePath& path : paths) {
    out.input(U256{path.index});
    out.require(path.root == sector.comm_r_last, cause);
    out.element(path.leaf);
    out.path({1, index_bits, true}, path.index, {&path.leaf, 1}, path.siblings, sector.comm_r_last, cause);
  }
}

}  // namespace

void write_post(const CircuitEntry& circuit, VanillaReader& in, WireWriter& out) {
  const std::size_t challenges = circuit.kind == Kind::winning_post ? 1 : 10;
  const std::size_t places = (circuit.sizes.inputs - 1) / (1 + challenges);
  const auto count = in.number<std::uint64_t>();
  if (count == 0 || count > places)
    throw bad_input(
        fmt::format("the partition has {} sectors, and the circuit takes 1 to {}", count, places));
  std::vector<Sector> sectors;
  while (sectors.size() < count) sectors.push_back({in.number<std::uint64_t>(), in.element()});

  in.length(count, "sectors");
  std::vector<MerklePath> paths(challenges);
  for (Sector& sector : sectors) {
    in.length(challenges, "challenges of a sector");
    for (MerklePath& path : paths) path = in.poseidon_path();
    sector.comm_c = in.element();
    sector.comm_r_last = in.element();
    write_sector(sector, paths, in.index_bits(), out);
  }
  // A short partition repeats its last sector.
  for (std::size_t place = count; place < places; ++place)
    write_sector(sectors.back(), paths, in.index_bits(), out);
}

}  // namespace proofmill::filecoin
