#include "proofs/commitment/transcript.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "proofs/commitment/sha256.hpp"

namespace proofmill::commitment {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint32_t absorb_tag = 1;
constexpr std::uint32_t nonce_tag = 2;
constexpr std::uint32_t draw_tag = 3;

/// Up to here, trying nonces one by one ends sooner than a call of a device.
constexpr unsigned max_inline_grinding_bits = 8;

std::array<std::byte, 4> four_bytes(std::uint32_t number) {
  return std::bit_cast<std::array<std::byte, 4>>(number);
}

Digest hash_tagged(const Digest& state, std::uint32_t tag, std::span<const std::byte> bytes) {
  return sha256({state, four_bytes(tag), bytes});
}

}  // namespace

bool is_proof_of_work(const Digest& state, std::uint32_t nonce, unsigned bits) {
  const auto words = std::bit_cast<Sha256State>(hash_tagged(state, nonce_tag, four_bytes(nonce)));
  return std::cmp_greater_equal(std::countl_zero(__builtin_bswap32(words[0])), bits);
}

void Transcript::absorb(std::span<const std::byte> bytes) { state_ = hash_tagged(state_, absorb_tag, bytes); }

void Transcript::delay(std::size_t layers) {
  for (std::size_t i = 0; i < std::max<std::size_t>(1024, layers + 1); ++i) absorb({});
}

Digest Transcript::draw() { return hash_tagged(state_, draw_tag, four_bytes(draws_++)); }

void Transcript::absorb_nonce(std::uint32_t nonce) {
  state_ = hash_tagged(state_, nonce_tag, four_bytes(nonce));
  draws_ = 0;
}

void ProofWriter::send_bytes(std::span<const std::byte> bytes) {
  proof_.insert(proof_.end(), bytes.begin(), bytes.end());
  absorb(bytes);
}

void ProofWriter::grind(unsigned bits) {
  std::uint32_t nonce = 0;
  if (bits > max_inline_grinding_bits) {
    nonce = grinder_.grind(state(), bits);
  } else {
    while (!is_proof_of_work(state(), nonce, bits)) ++nonce;
  }
  for (const std::byte byte : four_bytes(nonce)) proof_.push_back(byte);
  absorb_nonce(nonce);
}

Bytes ProofWriter::finish() {
  proof_.insert(proof_.end(), state().begin(), state().end());
  return std::move(proof_);
}

std::span<const std::byte> ProofReader::take(std::size_t bytes) {
  if (bytes > rest_.size()) throw invalid_proof("it ends too soon");
  return std::exchange(rest_, rest_.subspan(bytes)).first(bytes);
}

void ProofReader::grind(unsigned bits) {
  std::uint32_t nonce = 0;
  std::memcpy(&nonce, take(sizeof nonce).data(), sizeof nonce);
  if (!is_proof_of_work(state(), nonce, bits)) throw invalid_proof("a proof of work is wrong");
  absorb_nonce(nonce);
}

void ProofReader::finish() {
  if (!std::ranges::equal(take(state().size()), state()))
    throw invalid_proof("the transcript's last state is wrong");
  if (!rest_.empty()) throw invalid_proof("it has bytes past its end");
}

}  // namespace proofmill::commitment
