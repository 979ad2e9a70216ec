#pragma once

// Fiat–Shamir over SHA-256. A prover writes each message, and a verifier reads it, in the same call that
// absorbs it.

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "base/buffer.hpp"
#include "base/error.hpp"
#include "proofs/commitment/device.hpp"

namespace proofmill::commitment {

/// What a verifier throws.
[[nodiscard]] inline Error invalid_proof(const std::string& reason) { return {ErrorKind::rejected, reason}; }

/// Whether the nonce is a proof of work of `bits`, which are at most 32.
[[nodiscard]] bool is_proof_of_work(const Digest& state, std::uint32_t nonce, unsigned bits);

class Transcript {
 public:
  /// For what both sides know.
  void absorb(std::span<const std::byte> bytes);

  /// Chains more hashes than the circuit has layers, and 1,024 at least, so that no circuit computes the
  /// challenges of its own proof (ePrint 2025/118).
  void delay(std::size_t layers = 0);

  /// The next random bytes since the last grinding.
  [[nodiscard]] Digest draw();

 protected:
  void absorb_nonce(std::uint32_t nonce);
  [[nodiscard]] const Digest& state() const { return state_; }

 private:
  Digest state_{};
  std::uint32_t draws_ = 0;
};

class ProofWriter : public Transcript {
 public:
  explicit ProofWriter(Grinder& grinder) : grinder_(grinder) {}

  template <class T>
  void send(const T& message) {
    static_assert(std::has_unique_object_representations_v<T>);
    send_bytes(std::as_bytes(std::span(&message, 1)));
  }

  template <class T>
  void send(const std::vector<T>& message) {
    static_assert(std::has_unique_object_representations_v<T>);
    send_bytes(std::as_bytes(std::span(message)));
  }

  void grind(unsigned bits);

  /// The proof, which ends with the transcript's state.
  [[nodiscard]] Bytes finish();

 private:
  void send_bytes(std::span<const std::byte> bytes);

  Grinder& grinder_;
  Bytes proof_;
};

/// Throws `invalid_proof`.
class ProofReader : public Transcript {
 public:
  explicit ProofReader(std::span<const std::byte> proof) : rest_(proof) {}

  template <class T>
  [[nodiscard]] T receive() {
    return receive<T>(1)[0];
  }

  template <class T>
  [[nodiscard]] std::vector<T> receive(std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T>);
    const std::span<const std::byte> bytes = take(count * sizeof(T));
    std::vector<T> message(count);
    if (count != 0) std::memcpy(static_cast<void*>(message.data()), bytes.data(), bytes.size());
    // The copy is absorbed, so that the challenges depend on the very bytes that the verifier uses.
    absorb(std::as_bytes(std::span(message)));
    return message;
  }

  void grind(unsigned bits);

  /// Checks that the transcript's state is all that is left.
  void finish();

 private:
  std::span<const std::byte> take(std::size_t bytes);

  std::span<const std::byte> rest_;
};

}  // namespace proofmill::commitment
