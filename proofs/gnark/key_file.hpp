#pragma once

// The file in which the Go package passes on a circuit and its proving key. gnark's own files do not serve,
// since its constraint system is a program for its solver, which only gnark can unpack.
//
// Numbers are little-endian, and field elements are in Montgomery form, as they are in gnark's memory. The
// header is "proofmill-gnark", the version 1, the four u32 of `Sizes`, and the count of constraints. It and
// each section after it are padded with zeros to a multiple of 16 bytes. A section is its length in bytes, as
// a u64 with the same padding, and then its items:
//
//   α, β, δ in G1; β, δ in G2
//   the distinct coefficients
//   for each of the matrices A, B and C: where each constraint's terms end (u32); the terms, each a
//     coefficient's index and a wire (u32)
//   a bit for each wire that has a point in A; the same for B
//   the points of A, B in G1, B in G2, K and Z
//   for each commitment: its derived wire and then its committed wires (u32); their points; σ times those
//   gnark's verifying key, which only a farm needs, or nothing
//
// K has a point for each secret wire that is neither derived nor committed. Z is in bit-reversed order.

#include <array>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/input_file.hpp"
#include "proofs/gnark/files.hpp"
#include "proofs/gnark/request.hpp"
#include "proofs/groth16/key_reader.hpp"

namespace proofmill::gnark {

inline constexpr std::string_view key_magic = "proofmill-gnark";

/// Wires of a commitment, and a point of G1 for each.
struct Basis {
  Buffer<std::uint32_t> wires;
  Buffer<std::byte> points;

  template <class Group>
  [[nodiscard]] std::span<const Affine<Group>> points_in() const {
    return {reinterpret_cast<const Affine<Group>*>(points.data()), wires.size()};
  }
};

enum class BasisUse : std::uint8_t { commitment, knowledge };

/// Gives the key in bellman's form, whose quotient gnark shares.
class KeyFile final : public groth16::KeyReader {
 public:
  /// Checks the header and the sections' lengths. The bytes must be aligned to 16.
  explicit KeyFile(const InputSource& source);

  [[nodiscard]] std::string name() const override { return file_.path(); }
  [[nodiscard]] const groth16::Shape& shape() const override { return shape_; }
  [[nodiscard]] groth16::AnyVerifyingKey read_verifying_key() const override;
  [[nodiscard]] groth16::AnyKey read_proving_key() const override;
  void check() const override;

  [[nodiscard]] const Sizes& sizes() const { return sizes_; }
  [[nodiscard]] std::uint64_t committed_wires() const;

  /// Throws if the file has none, or if it belongs to another proving key.
  [[nodiscard]] AnyVerifyingKey read_whole_verifying_key() const;
  [[nodiscard]] std::span<const std::byte> verifying_key_bytes() const { return verifying_key_; }

  /// One for each commitment. Call `check` or `read_proving_key` first.
  [[nodiscard]] std::vector<Basis> read_bases(BasisUse use) const;

 private:
  using Section = std::span<const std::byte>;

  struct MatrixSections {
    Section ends, terms;
  };

  struct CommitmentSections {
    Section wires, basis, knowledge_basis;
  };

  [[nodiscard]] Error damaged(const std::string& how) const;
  [[nodiscard]] WireSet listed_wires(Section bits) const;
  [[nodiscard]] WireSet wires_of_k() const;
  void check_matrix(const MatrixSections& matrix) const;

  template <class Group>
  void check_points(std::string_view what, Section points, std::size_t count) const;

  template <class Curve>
  [[nodiscard]] groth16::ProvingKey<Curve> read_key_on() const;

  InputFile file_;
  Sizes sizes_{};
  std::uint32_t constraints_ = 0;
  groth16::Shape shape_{};
  Section head_g1_, head_g2_, coefficients_;
  std::array<MatrixSections, 3> matrices_;
  Section a_bits_, b_bits_, a_, b_g1_, b_g2_, k_, z_;
  std::vector<CommitmentSections> commitments_;
  Section verifying_key_;
};

}  // namespace proofmill::gnark
