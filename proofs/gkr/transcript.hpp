#pragma once

// The Fiat–Shamir transcript. Its state is one hash. Absorbing a message m takes the state s to SHA-256(s ‖
// m), and the challenge that answers m is read from the new state. Messages need no length prefix, since what
// was absorbed earlier fixes each one's length.

#include <bit>

#include "proofs/gkr/fields.hpp"
#include "proofs/gkr/hashing.hpp"

namespace proofmill::gkr {

/// A T as 32-bit words, for use with bit_cast. On a card, memcpy would move single bytes.
template <class T>
struct Words {
  std::uint32_t word[sizeof(T) / 4];
};

template <class Platform, class Message>
PM_INLINE Hash absorbed(const Hash& state, const Message& message) {
  constexpr std::uint32_t count = (sizeof(Hash) + sizeof(Message)) / 4;
  const auto sent = std::bit_cast<Words<Message>>(message);
  alignas(16) std::uint32_t words[count];
  PM_UNROLL
  for (std::uint32_t i = 0; i < 8; ++i) words[i] = state.word[i];
  PM_UNROLL
  for (std::uint32_t i = 8; i < count; ++i) words[i] = sent.word[i - 8];
  return Platform::sha256(words, count);
}

/// The challenge that a transcript state gives. Zero is replaced by one, since the verifier divides by
/// challenges.
template <class F>
PM_INLINE F challenge_of(const Hash& hash) {
  const auto limb = [&](unsigned i) {
    return (std::uint64_t{hash.word[2 * i + 1]} << 32) | hash.word[2 * i];
  };
  const F challenge = ChallengeTraits<F>::from_random_bits({{limb(0), limb(1), limb(2), limb(3)}});
  return challenge.is_zero() ? F::one() : challenge;
}

/// Challenge number `index` of several that are drawn from one state. The hashed index cannot be confused
/// with a prover's message, which is longer.
template <class F, class Platform>
PM_INLINE F drawn(const Hash& state, std::uint32_t index) {
  return challenge_of<F>(absorbed<Platform>(state, (std::uint64_t{0xffffffff} << 32) | index));
}

}  // namespace proofmill::gkr
