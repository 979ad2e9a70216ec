#pragma once

// Fiat–Shamir. The transcript is one hash: a message m takes it from s to SHA-256(s ‖ m), and the challenge
// that answers m is read from the new state. Every message's length is fixed by what was bound before it.

#include <bit>

#include "proofs/gkr/fields.hpp"
#include "proofs/gkr/hashing.hpp"

namespace proofmill::gkr {

/// For bit_cast, since nvcc's memcpy moves single bytes.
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

/// Each coordinate over M31 is 64 bits reduced, and an element of BN254 has 253 bits. Zero becomes one, since
/// the verifier divides by challenges.
template <class F>
PM_INLINE F challenge_of(const Hash& hash) {
  const auto limb = [&](unsigned i) {
    return (std::uint64_t{hash.word[2 * i + 1]} << 32) | hash.word[2 * i];
  };
  F challenge;
  if constexpr (std::is_same_v<F, Bn254Fr>) {
    challenge = {{{limb(0), limb(1), limb(2), limb(3) >> 3}}};
  } else if constexpr (std::is_same_v<F, M31Cubic>) {
    challenge = {M31::from_u64(limb(0)), M31::from_u64(limb(1)), M31::from_u64(limb(2))};
  } else {
    challenge = M31::from_u64(limb(0));
  }
  return challenge.is_zero() ? F::one() : challenge;
}

/// One of many challenges from the same state. No message looks like this one: its top word is no element's.
template <class F, class Platform>
PM_INLINE F drawn(const Hash& state, std::uint32_t index) {
  return challenge_of<F>(absorbed<Platform>(state, (std::uint64_t{0xffffffff} << 32) | index));
}

}  // namespace proofmill::gkr
