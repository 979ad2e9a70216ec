#pragma once

// bellman's .params and .vk for a key of our own setup, which makes a PoRep's many times sooner than
// bellperson's.

#include <functional>
#include <future>

#include "base/output_file.hpp"
#include "base/parallel.hpp"
#include "proofs/groth16/bellman/points.hpp"
#include "proofs/groth16/query_points.hpp"

namespace proofmill::test {

class BellmanKeyWriter {
 public:
  /// Is shown all that is written to the .params, in order and on a thread of its own.
  using Observer = std::function<void(std::span<const std::byte>)>;

  static void write_vk(const groth16::AnyKey& any, const std::string& stem) {
    BellmanKeyWriter(stem + ".vk", std::get<groth16::ProvingKey<Bls12>>(any.key), {}).out_.commit();
  }

  /// Writes `stem`.vk and `stem`.params.
  static void write(const groth16::AnyKey& any, const std::string& stem, const Observer& observe = {}) {
    write_vk(any, stem);
    const auto& key = std::get<groth16::ProvingKey<Bls12>>(any.key);
    BellmanKeyWriter params(stem + ".params", key, observe);
    for (const auto* query : {&key.h, &key.l, &key.a, &key.b_g1})
      params.list(groth16::QueryPoints(*query).get());
    params.list(groth16::QueryPoints(key.b_g2).get());
    params.out_.commit();
    if (params.observed_.valid()) params.observed_.get();
  }

 private:
  BellmanKeyWriter(const std::string& path, const groth16::ProvingKey<Bls12>& key, Observer observe)
      : out_(path), observe_(std::move(observe)) {
    point(key.verifying.alpha);
    point(key.beta_g1);
    point(key.verifying.beta);
    point(key.verifying.gamma);
    point(key.delta_g1);
    point(key.verifying.delta);
    list(std::span(key.verifying.inputs));
  }

  void put(std::vector<Bytes> parts) {
    for (const Bytes& part : parts) out_.write(part);
    if (!observe_) return;
    if (observed_.valid()) observed_.get();
    observed_ = std::async(std::launch::async, [this, parts = std::move(parts)] {
      for (const Bytes& part : parts) observe_(part);
    });
  }

  template <class Group>
  void point(const Affine<Group>& point) {
    Bytes bytes(bellman::point_bytes<Group>);
    bellman::encode_point(point, bytes.data());
    put({bytes});
  }

  /// bellman leaves out the points at infinity.
  template <class Group>
  void list(std::span<const Affine<Group>> points) {
    constexpr std::size_t part_points = 1 << 15;
    constexpr std::size_t parts_at_once = 64;
    std::atomic<std::uint32_t> count = 0;
    parallel_ranges(points.size(), part_points, [&](std::size_t begin, std::size_t end) {
      const auto is_kept = [](const Affine<Group>& each) { return !each.is_infinity(); };
      count += static_cast<std::uint32_t>(std::ranges::count_if(points.subspan(begin, end - begin), is_kept));
    });
    const auto big_endian = std::bit_cast<std::array<std::byte, 4>>(__builtin_bswap32(count));
    put({Bytes(big_endian.begin(), big_endian.end())});
    while (!points.empty()) {
      const auto some = points.first(std::min(points.size(), part_points * parts_at_once));
      std::vector<Bytes> parts(parts_at_once);
      parallel_ranges(some.size(), part_points, [&](std::size_t begin, std::size_t end) {
        Bytes& part = parts[begin / part_points] = Bytes((end - begin) * bellman::point_bytes<Group>);
        std::size_t kept = 0;
        for (const Affine<Group>& each : some.subspan(begin, end - begin)) {
          if (!each.is_infinity()) bellman::encode_point(each, &part[kept++ * bellman::point_bytes<Group>]);
        }
        part.resize(kept * bellman::point_bytes<Group>);
      });
      put(std::move(parts));
      points = points.subspan(some.size());
    }
  }

  OutputFile out_;
  Observer observe_;
  std::future<void> observed_;
};

}  // namespace proofmill::test
