#include <catch2/catch.hpp>

#include "proofs/filecoin/request.hpp"

namespace proofmill::filecoin {
namespace {

std::string repeated(std::string_view text, std::size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

Bytes encode_json(const std::string& json) {
  Bytes encoded;
  const auto write = [&](std::uint64_t at, std::span<const std::byte> bytes) {
    encoded.resize(std::max(encoded.size(), at + bytes.size()));
    std::ranges::copy(bytes, &encoded[at]);
  };
  encoded.resize(encode_request_json(std::as_bytes(std::span(json)), "the request", write));
  return encoded;
}

Bytes with_proof(const std::string& base64) {
  return encode_json(R"({"proof_kind": "WINNING_POST", "vanilla_proofs": [")" + base64 +
                     R"(", "YQ"], "registered_proof": 3, "randomness": "YWI="})");
}

Bytes expected(const std::string& proof) {
  return Request{
      .kind = Kind::winning_post, .registered_proof = 3, .randomness = "ab", .vanilla_proofs = {proof, "a"}}
      .encode();
}

}  // namespace

TEST_CASE("base64 of any length gives the same request however its writer escapes and wraps it",
          "[filecoin]") {
  // The bytes fb ff be. No spelling's length divides a piece of 4 MiB, so pieces end inside escapes and
  // groups.
  const std::string spelling = GENERATE("+/++ ", "-_--\\n", "\\u002B\\/+\\u002b", "+/\\r\\n++\\t ");
  const std::size_t groups = GENERATE(0, 1, 5'000, 1'200'000);
  const bool agrees = with_proof(repeated(spelling, groups) + "eA\\u003d=") ==
                      expected(repeated("\xfb\xff\xbe", groups) + "x");
  CHECK(agrees);
}

TEST_CASE("text that is not base64 is refused wherever it stands in a long string", "[filecoin]") {
  const std::string good = repeated("QUJD", 1'100'000);
  for (const char* bad : {"*AAA", "=AAA", "A", "QQ==QUJD", "\\\"AAA", "\\\\AAA"}) {
    CHECK_THROWS_WITH(with_proof(good + bad), Catch::Contains("vanilla_proofs must be base64"));
    CHECK_THROWS_WITH(with_proof(bad + good), Catch::Contains("vanilla_proofs must be base64"));
  }
  CHECK_THROWS_WITH(with_proof(good + "\\q"), Catch::Contains("not valid JSON"));
  CHECK_THROWS_WITH(encode_json(R"({"vanilla_proof": ")" + good), Catch::Contains("not valid JSON"));
}

TEST_CASE("spaces of any length between a request's fields change nothing", "[filecoin]") {
  const std::string spaces = repeated(" \n", 20 << 20);
  CHECK(encode_json(R"({"proof_kind": "WINNING_POST",)" + spaces + R"("registered_proof": 3})") ==
        Request{.kind = Kind::winning_post, .registered_proof = 3}.encode());
}

}  // namespace proofmill::filecoin
