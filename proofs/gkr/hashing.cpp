#include "proofs/gkr/hashing.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <atomic>
#include <memory>

#include "base/buffer.hpp"
#include "base/error.hpp"
#include "base/parallel.hpp"

namespace proofmill::gkr {

Hash sha256(std::span<const std::byte> bytes) {
  // Looking the algorithm up, or making a context, costs more than hashing a round's message.
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  thread_local const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(),
                                                                                EVP_MD_CTX_free);
  Hash hash{};
  if (!context || EVP_DigestInit_ex2(context.get(), algorithm, nullptr) != 1 ||
      EVP_DigestUpdate(context.get(), bytes.data(), bytes.size()) != 1 ||
      EVP_DigestFinal_ex(context.get(), reinterpret_cast<unsigned char*>(hash.word), nullptr) != 1) {
    throw environment_error("OpenSSL cannot compute SHA-256");
  }
  return hash;
}

Hash tree_hash(std::span<const std::byte> bytes) {
  Buffer<Hash> level;
  do {
    Buffer<Hash> above(hash_chunks(bytes.size()));
    parallel_for(above.size(), 256, [&](std::size_t i) {
      const std::size_t start = i * hash_chunk_bytes;
      const auto chunk = bytes.subspan(start, std::min(hash_chunk_bytes, bytes.size() - start));
      Bytes padded(chunk.size() % 4 == 0 ? 0 : chunk.size() / 4 * 4 + 4);
      if (!padded.empty()) std::ranges::copy(chunk, padded.begin());
      above[i] = sha256(padded.empty() ? chunk : padded);
    });
    level = std::move(above);
    bytes = std::as_bytes(std::span(level));
  } while (level.size() > 1);
  return level[0];
}

void HostPlatform::atomic_min(std::uint32_t& target, std::uint32_t value) {
  const std::atomic_ref shared(target);
  for (std::uint32_t seen = shared.load(); value < seen && !shared.compare_exchange_weak(seen, value);) {
  }
}

}  // namespace proofmill::gkr
