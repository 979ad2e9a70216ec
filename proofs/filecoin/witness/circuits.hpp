#pragma once

// Each function reads a partition's vanilla proof, and writes its circuit's wires in the order of Filecoin's
// gadgets. It rejects a proof that would not satisfy the circuit. A vanilla proof repeats some values that
// the circuit computes, such as leaves and roots, and those must be right too.

#include "proofs/filecoin/catalogue.hpp"
#include "proofs/filecoin/witness/vanilla_reader.hpp"
#include "proofs/filecoin/witness/wire_writer.hpp"

namespace proofmill::filecoin {

void write_porep(const CircuitEntry& circuit, VanillaReader& in, WireWriter& out);
void write_snap(VanillaReader& in, WireWriter& out);

/// WindowPoSt and WinningPoSt.
void write_post(const CircuitEntry& circuit, VanillaReader& in, WireWriter& out);

}  // namespace proofmill::filecoin
