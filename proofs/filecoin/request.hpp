#pragma once

#include <string>
#include <vector>

#include "base/buffer.hpp"
#include "proofs/filecoin/kind.hpp"

namespace proofmill::filecoin {

/// gRPC's limit in Curio.
inline constexpr std::size_t max_request_bytes = std::size_t{256} << 20;

/// All that decides a proof. The strings hold bytes.
struct Request {
  Kind kind{};
  std::uint64_t registered_proof = 0;
  std::uint64_t miner_id = 0;
  std::uint32_t partition_index = 0;
  std::string randomness, comm_r_old, comm_r_new, comm_d_new;
  std::vector<std::string> vanilla_proofs;  ///< A PoRep has one.

  /// The form in which a coordinator takes it, and its adapter reads it.
  [[nodiscard]] Bytes encode() const;
};

/// The kind and the registered proof of an encoded request, and nothing else of it.
[[nodiscard]] Request decode_head(std::span<const std::byte> request);

/// Reads a JSON object with the fields of cuzk's SubmitProofRequest. Bytes are in base64, or are {"file":
/// PATH} with a path from this file's folder.
[[nodiscard]] Request read_request_file(const std::string& path);

/// The same from a client, which cannot name files.
[[nodiscard]] Request parse_request(std::span<const std::byte> json, const std::string& name);

}  // namespace proofmill::filecoin
