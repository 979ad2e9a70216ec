#include "worker/keys/prepared_store.hpp"

#include <sys/resource.h>

#include <catch2/catch.hpp>
#include <csignal>
#include <fstream>
#include <set>

#include "proofs/cpu_engine.hpp"
#include "proofs/groth16/generated/recipe.hpp"
#include "proofs/groth16/key_bytes.hpp"
#include "proofs/groth16/query_points.hpp"
#include "proofs/groth16/verifier.hpp"
#include "systems/groth16/worker/host_key.hpp"
#include "systems/groth16/worker/key_source.hpp"
#include "tests/support/scratch_folder.hpp"

namespace proofmill::test {
namespace {

namespace fs = std::filesystem;
using groth16::Recipe;

constexpr Recipe small{Recipe::Kind::dense, CurveId::bn254, 20, 1};

/// A generated circuit, under a fingerprint that the test chooses.
class NamedSource final : public groth16::KeySource {
 public:
  NamedSource(const Recipe& recipe, const char* fingerprint)
      : KeySource({.name = "test", .fingerprint = fingerprint}, shape_of(recipe)), recipe_(recipe) {}

  [[nodiscard]] std::shared_ptr<const HostKey> read_key() const override {
    return groth16::host_key(make_key(recipe_));
  }

 private:
  Recipe recipe_;
};

/// The caller keeps `key` alive.
std::shared_ptr<const HostKey> borrow(const groth16::AnyKey& key) {
  return groth16::host_key(std::shared_ptr<const groth16::AnyKey>(std::shared_ptr<void>(), &key));
}

void flip(const fs::path& path, std::streamoff offset) {
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  const int byte = file.seekg(offset).get();
  file.seekp(offset).put(static_cast<char>(byte ^ 0x10));
}

}  // namespace

TEST_CASE("a key that is read from its prepared form makes proofs that the original verifies", "[worker]") {
  const Recipe recipe = GENERATE(Recipe(small), Recipe{Recipe::Kind::porep, CurveId::bls12_381, 500, 1});
  groth16::AnyKey key = make_key(recipe);
  const groth16::KeyBytes bytes = measure_key(key);
  REQUIRE(bytes.held <= key_bytes_of(recipe));
  REQUIRE(static_cast<double>(bytes.expanded) == Approx(expanded_bytes_of(recipe)).epsilon(0.25));
  std::visit(
      []<class Curve>(groth16::ProvingKey<Curve>& typed) {
        typed.b_g2 = {Buffer<Affine<typename Curve::G2>>::copy_of(groth16::QueryPoints(typed.b_g2).get()),
                      {}};
      },
      key.key);

  const ScratchFolder folder;
  PreparedStore store(folder.path() / "new", 1 << 20);
  store.write(NamedSource(recipe, "0a"), *borrow(key), {});
  const auto read = store.read(NamedSource(recipe, "0a"));
  REQUIRE(read);
  const Bytes proof =
      make_cpu_engine()->load(read, KeyUse::once)->prove(make_witness(recipe, 3, allocate_pageable)).proof;
  REQUIRE_FALSE(make_verifier(verifying_key(key))->find_fault(signals_of(recipe, 3), proof));
}

TEST_CASE("a prepared slice replaces only the overlapping slices of the same key", "[worker]") {
  const ScratchFolder folder;
  PreparedStore store(folder.path(), 1 << 20);
  const auto write = [&](const char* fingerprint, Share share) {
    auto slice = std::make_shared<NamedSource>(small, fingerprint)->slice({.share = share});
    store.write(*slice, *slice->read_key(), {});
    return slice;
  };
  const auto first = write("0a", Share::even(0, 2));
  const auto last = write("0a", Share::even(2, 3));
  const auto other = write("0b", Share::even(0, 2));
  const auto middle = write("0a", Share::even(1, 3));
  REQUIRE(
      (!store.contains(first->facts()) && store.contains(last->facts()) && store.contains(other->facts())));
  REQUIRE(std::get<0>(groth16::proving_key_of(*store.read(*middle)).key).share == Share::even(1, 3));
}

TEST_CASE("a prepared form with a bit flipped anywhere, or another key's name, is dropped", "[worker]") {
  const ScratchFolder folder;
  const fs::path good = folder.path() / "good";
  const fs::path path = folder.path() / "0a.prepared";
  PreparedStore store(folder.path(), 100 << 20);
  groth16::AnyKey key = make_key(small);
  store.write(NamedSource(small, "0a"), *borrow(key), {});
  fs::rename(path, good);
  const auto size = static_cast<std::streamoff>(file_size(good));
  for (std::streamoff offset = size - 1; offset >= 0; offset -= offset > 100 ? size / 20 : 10) {
    copy_file(good, path);
    flip(path, offset);
    REQUIRE_FALSE(store.read(NamedSource(small, "0a")));
    REQUIRE_FALSE(exists(path));
  }
  copy_file(good, folder.path() / "0b.prepared");
  REQUIRE_FALSE(store.read(NamedSource(small, "0b")));

  // An array that is checked in several chunks.
  std::get<0>(key.key).circuit.c.terms = Buffer<groth16::Term>(1'200'000);
  store.write(NamedSource(small, "0a"), *borrow(key), {});
  REQUIRE(store.read(NamedSource(small, "0a")));
  flip(path, 5'000'000);
  REQUIRE_FALSE(store.read(NamedSource(small, "0a")));
}

TEST_CASE("a store keeps the keys that were read last, within its limit and its folder", "[worker]") {
  const ScratchFolder folder;
  const groth16::AnyKey key = make_key(small);
  const std::uint64_t limit = measure_key(key).held * 11 / 4;
  PreparedStore store(folder.path() / "store", limit);
  for (const char* name : {"0a", "0b", "../0c", ""}) store.write(NamedSource(small, name), *borrow(key), {});
  fs::last_write_time(folder.path() / "store/0a.prepared",
                      fs::file_time_type::clock::now() - std::chrono::hours(2));
  fs::last_write_time(folder.path() / "store/0b.prepared",
                      fs::file_time_type::clock::now() - std::chrono::hours(1));
  REQUIRE(store.read(NamedSource(small, "0a")));
  store.write(NamedSource(small, "0d"), *borrow(key), {});

  std::set<std::string> names;
  for (const auto& entry : fs::recursive_directory_iterator(folder.path())) names.insert(entry.path().stem());
  REQUIRE(names == std::set<std::string>{"store", "0a", "0d"});
}

TEST_CASE("a write that fails or is stopped leaves nothing", "[worker]") {
  const ScratchFolder folder;
  const groth16::AnyKey key = make_key(small);
  PreparedStore store(folder.path(), 1 << 20);
  std::stop_source stop;
  stop.request_stop();
  store.write(NamedSource(small, "0a"), *borrow(key), stop.get_token());

  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit tight{2000, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  store.write(NamedSource(small, "0a"), *borrow(key), {});
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  REQUIRE(fs::is_empty(folder.path()));
}

}  // namespace proofmill::test
