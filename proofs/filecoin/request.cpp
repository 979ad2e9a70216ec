#include "proofs/filecoin/request.hpp"

#include <fmt/core.h>

#include "proofs/filecoin/bincode.hpp"

namespace proofmill::filecoin {

Bytes Request::encode_numbers() const {
  Encoder out;
  out.value(format_version);
  out.value(static_cast<std::uint32_t>(kind));
  out.value(registered_proof);
  out.value(miner_id);
  out.value(partition_index);
  return std::move(out.bytes);
}

Bytes Request::encode() const {
  Encoder out{encode_numbers()};
  for (const std::string* field : {&randomness, &comm_r_old, &comm_r_new, &comm_d_new}) out.list(*field);
  out.value(std::uint64_t{vanilla_proofs.size()});
  for (const std::string& proof : vanilla_proofs) out.list(proof);
  return std::move(out.bytes);
}

Request decode_head(std::span<const std::byte> request) {
  Decoder in(request, "the request");
  const auto version = in.value<std::uint32_t>();
  const auto kind = in.value<std::uint32_t>();
  if (version != format_version || kind >= kind_names.size())
    throw bad_input(fmt::format("the input is not a Filecoin request of version {}", format_version));
  return {static_cast<Kind>(kind), in.value<std::uint64_t>()};
}

}  // namespace proofmill::filecoin
