#include "gpu/groth16/layout.hpp"

#include <catch2/catch.hpp>

#include "gpu/card_occupied.hpp"
#include "gpu/groth16/matrix_pieces.hpp"
#include "proofs/groth16/generated/recipe.hpp"

namespace proofmill::gpu {
namespace {

constexpr std::size_t gib = std::size_t{1} << 30;

/// The sizes of a PoRep's key, scaled to a domain of 2^log_domain.
struct PorepSize {
  WireSet all, quarter;
  KeySize size;

  explicit PorepSize(unsigned log_domain)
      : all(1U << log_domain, [](std::size_t) { return true; }),
        quarter(1U << log_domain, [](std::size_t wire) { return wire % 4 == 0; }),
        size{{CurveId::bls12_381, groth16::Form::bellman, 1U << log_domain, 327, log_domain},
             std::size_t{56} << log_domain,
             gib / 8,
             0,
             {{nullptr, {{96}}}, {&quarter, {{192}, {96}}}, {&all, {{96}, {96}}}}} {}

  [[nodiscard]] KeyLayout on(std::size_t free_bytes, KeyUse use = KeyUse::resident) const {
    return lay_out_key(size, {{132, free_bytes + gib}, 2, free_bytes + gib, gib, {}}, use, {});
  }

  [[nodiscard]] std::size_t resident_bytes(const KeyLayout& layout) const {
    const std::size_t points = size.shape.domain() * (3 * 96 + (192 + 96) / 4);
    return points / layout.parts * layout.resident_parts + size.matrix_bytes - layout.streamed_matrix_bytes;
  }
};

}  // namespace

TEST_CASE("a PoRep's key is fully resident on a large card, and more of it is streamed the smaller the card",
          "[gpu]") {
  const PorepSize porep(27);
  REQUIRE(porep.on(76 * gib).parts == 1);
  std::size_t resident = 76 * gib;
  for (const std::size_t free : {76 * gib, 46 * gib, 30 * gib, 22 * gib, 14 * gib}) {
    const KeyLayout layout = porep.on(free);
    CAPTURE(free / gib, layout.parts, layout.resident_parts, layout.needs.workspace_bytes >> 20);
    REQUIRE(porep.resident_bytes(layout) < resident);
    resident = porep.resident_bytes(layout);
    REQUIRE(resident + 2 * layout.needs.witness_bytes + layout.needs.workspace_bytes <= free);
    unsigned counted = 0;
    for (unsigned part = 0; part < layout.parts; ++part) counted += layout.is_resident(part) ? 1U : 0U;
    REQUIRE(counted == layout.resident_parts);
  }

  REQUIRE(porep.on(46 * gib).resident_parts > 0);
  REQUIRE_THROWS_WITH(porep.on(7 * gib), Catch::Contains("even with its key streamed, and 8.0 GiB is free"));
}

TEST_CASE("a card that other processes have filled is distinguished from one that is too small", "[gpu]") {
  const PorepSize porep(27);
  const auto beside = [&](std::size_t foreign_bytes) {
    return lay_out_key(porep.size, {{132, 4 * gib + foreign_bytes}, 2, 4 * gib, gib, {}, foreign_bytes},
                       KeyUse::resident, {});
  };
  REQUIRE_THROWS_AS(beside(20 * gib), CardOccupied);
  REQUIRE_THROWS_AS(beside(2 * gib), TooLarge);
}

TEST_CASE("a PoRep-shaped key of 2^26 rows is streamed under a cap of 8 GiB", "[gpu]") {
  // The driver's shares, the NTT's table of a thirty-second of the cap, and three sets of wires.
  const std::size_t overhead = (std::size_t{640 + 512 + 256 + 36} << 20) + gib / 64;
  PorepSize porep(26);
  porep.size.matrix_piece_bytes = 8 * gib / 128;
  const KeyLayout layout =
      lay_out_key(porep.size, {{132, 8 * gib}, 2, 8 * gib, overhead, {}}, KeyUse::resident, {});
  CAPTURE(layout.parts, layout.resident_parts, layout.needs.witness_bytes >> 20,
          layout.needs.workspace_bytes >> 20);
  REQUIRE(layout.parts > 1);
  REQUIRE(overhead + porep.resident_bytes(layout) + 2 * layout.needs.witness_bytes +
              layout.needs.workspace_bytes <=
          8 * gib);
  REQUIRE(layout.needs.witness_bytes >=
          groth16::witness_bytes_of({groth16::Recipe::Kind::porep, CurveId::bls12_381, 65'139'434, 1}));
}

TEST_CASE(
    "on cards of 16 to 32 GiB a PoRep's sparse key streams during the transforms, in parts with none of H",
    "[gpu]") {
  PorepSize porep(27);
  porep.size.shape.form = groth16::Form::sparse_bellman;
  const KeyLayout layout = porep.on(GENERATE(15U, 23U, 31U) * gib);
  REQUIRE(layout.needs.workspace_bytes > layout.overlap_bytes);
  std::uint32_t next_point = 0;
  for (unsigned part = 0; part < layout.parts; ++part) {
    const Slice slice = slice_of(porep.size, nullptr, part, layout.parts);
    REQUIRE((slice.points == 0) == (part < layout.parts / 4));
    REQUIRE((slice.points > 0 || !layout.is_resident(part)));
    REQUIRE(std::exchange(next_point, slice.first_point + slice.points) == slice.first_point);
  }
  REQUIRE(next_point == porep.size.shape.domain());
  REQUIRE(layout.streamed_matrix_bytes < porep.size.matrix_bytes - 2 * gib);
  REQUIRE((layout.resident_parts == 0 || layout.streamed_matrix_bytes == 0));
}

TEST_CASE("without residency none of a key stays on the card", "[gpu]") {
  const PorepSize porep(24);
  const KeyLayout layout = lay_out_key(porep.size, {{132, 80 * gib}, 2, 80 * gib, gib, {}}, KeyUse::resident,
                                       {.residency = false});
  REQUIRE(porep.resident_bytes(layout) == 0);
}

TEST_CASE("only a key that will be used again gets tables", "[gpu]") {
  const PorepSize porep(20);
  REQUIRE(porep.on(76 * gib, KeyUse::resident).tables[0].has_value());
  REQUIRE_FALSE(porep.on(76 * gib, KeyUse::once).tables[0].has_value());
  REQUIRE_FALSE(porep.on(2 * gib, KeyUse::resident).tables[0].has_value());
}

TEST_CASE("only a small proof's MSMs run side by side, each in scratch of its own", "[gpu]") {
  const PorepSize small(16);
  const KeyLayout layout = small.on(76 * gib);
  const KeyLayout in_turn = lay_out_key(small.size, {{132, 77 * gib}, 2, 77 * gib, gib, {}}, KeyUse::resident,
                                        {.side_by_side = false});
  REQUIRE(in_turn.side_bytes.empty());
  REQUIRE(layout.side_bytes.size() == 2);
  REQUIRE(layout.needs.workspace_bytes >=
          in_turn.needs.workspace_bytes + layout.side_bytes[0] + layout.side_bytes[1]);
  REQUIRE(PorepSize(24).on(76 * gib).side_bytes.empty());
}

TEST_CASE("a matrix's pieces cover its rows, and the segments cover its long rows", "[gpu]") {
  const std::vector<std::uint32_t> starts{0, 0, 32, 65, 2115, 2116};
  const auto pieces = cut_matrix({Buffer<std::uint32_t>::copy_of(starts), {}, {}}, 500);
  REQUIRE(pieces.size() == 3);
  const auto is = [](IndexRange range, std::uint32_t begin, std::uint32_t end) {
    return range.begin == begin && range.end == end;
  };
  REQUIRE((is(pieces[0].rows, 0, 3) && is(pieces[1].rows, 3, 4) && is(pieces[2].rows, 4, 5)));
  REQUIRE((pieces[0].long_rows.at(0).row == 2 && is(pieces[0].segments.at(0), 32, 65)));
  REQUIRE((is(pieces[1].long_rows.at(0).segments, 0, 3) && is(pieces[1].segments.at(2), 2113, 2115)));
  REQUIRE(pieces[2].long_rows.empty());
}

}  // namespace proofmill::gpu
