#include "protocol/digest.hpp"

#include <openssl/evp.h>

#include "base/buffer.hpp"
#include "base/random.hpp"

namespace proofmill {

Hasher::Hasher() : state_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  if (!state_ || EVP_DigestInit_ex(state_.get(), EVP_sha256(), nullptr) != 1) throw std::bad_alloc();
}

Hasher& Hasher::add(std::span<const std::byte> bytes) {
  EVP_DigestUpdate(state_.get(), bytes.data(), bytes.size());
  return *this;
}

Digest Hasher::finish() {
  Digest digest{};
  EVP_DigestFinal_ex(state_.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return digest;
}

std::string to_hex(std::span<const std::byte> bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const std::byte byte : bytes) {
    text += digits[std::to_integer<unsigned>(byte) >> 4];
    text += digits[std::to_integer<unsigned>(byte) & 15];
  }
  return text;
}

std::string random_hex(std::size_t bytes) {
  Bytes drawn(bytes);
  secure_random(drawn);
  return to_hex(drawn);
}

}  // namespace proofmill
