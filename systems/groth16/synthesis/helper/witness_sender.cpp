// A witness of mostly zeros and ones needs a far smaller buffer than the worst case. So the packing starts in
// the helper's own memory, and asks for the buffer only at the end, or once many values are full-size.

#include "systems/groth16/synthesis/helper/witness_sender.hpp"

#include <algorithm>

#include "proofs/packed_witness.hpp"

namespace proofmill::helper {
namespace {

/// The most that one message carries to a node whose buffer cannot be shared.
constexpr std::size_t piece_bytes = 2048 * sizeof(U256);

std::size_t most_held_values(std::uint32_t wires) { return wires / 16 + 1; }

bool is_full(const U256& value) {
  return (value.limb[0] >> 1 | value.limb[1] | value.limb[2] | value.limb[3]) != 0;
}

class NodeBuffer {
 public:
  NodeBuffer(Channel& channel, std::size_t bytes) : channel_(&channel) {
    channel.send(Kind::wants_buffer, {}, bytes);
    Descriptor file;
    channel.expect(Kind::buffer, &file);
    if (file) shared_ = Mapping::shared(file.get(), bytes);
  }

  void put(std::size_t offset, std::span<const std::byte> bytes) const {
    if (!shared_.bytes().empty()) {
      std::ranges::copy(bytes, shared_.data() + offset);
      return;
    }
    for (std::size_t done = 0; done < bytes.size(); done += piece_bytes)
      channel_->send(Kind::piece, bytes.subspan(done, std::min(piece_bytes, bytes.size() - done)),
                     offset + done);
  }

 private:
  Channel* channel_;
  Mapping shared_;
};

}  // namespace

std::size_t sending_bytes(std::uint32_t wires) {
  return blocks_for(wires) * sizeof(WitnessBlock) + most_held_values(wires) * sizeof(U256);
}

std::size_t send_witness(circom::Calculation& calculation, Channel& channel) {
  const std::uint32_t wires = calculation.wires();
  const Mapping block_memory = Mapping::zeroed(blocks_for(wires) * sizeof(WitnessBlock));
  const Mapping value_memory = Mapping::zeroed(most_held_values(wires) * sizeof(U256));
  const std::span blocks = block_memory.as<WitnessBlock>();
  const std::span values = value_memory.as<U256>();
  std::size_t held = 0;
  std::size_t end = blocks.size_bytes();
  std::optional<NodeBuffer> buffer;
  const auto send_held_values = [&](std::size_t buffer_bytes) -> const NodeBuffer& {
    if (!buffer) buffer.emplace(channel, buffer_bytes);
    buffer->put(end, std::as_bytes(values.first(held)));
    end += std::exchange(held, 0) * sizeof(U256);
    return *buffer;
  };

  for (std::uint32_t wire = 0; wire < wires; ++wire) {
    const U256 value = calculation.wire(wire);
    if (!is_full(value)) {
      blocks[wire / 64].ones |= value.limb[0] << (wire % 64);
      continue;
    }
    blocks[wire / 64].full |= std::uint64_t{1} << (wire % 64);
    values[held++] = value;
    if (held == values.size()) send_held_values(PackedWitness::max_bytes(wires));
  }
  send_held_values(end + held * sizeof(U256)).put(0, std::as_bytes(blocks));
  return end;
}

}  // namespace proofmill::helper
