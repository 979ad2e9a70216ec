#include "proofs/host_key.hpp"

#include "proofs/groth16/key.hpp"

namespace proofmill {
namespace {

class Groth16Key final : public HostKey {
 public:
  explicit Groth16Key(std::shared_ptr<const groth16::AnyKey> key) : key_(std::move(key)) {}

  [[nodiscard]] groth16::KeyBytes bytes() const override { return measure_key(*key_); }
  [[nodiscard]] bool has_room_on(Engine& engine) const override { return engine.has_room_for(*key_); }

  [[nodiscard]] std::unique_ptr<Prover> load(Engine& engine, const std::shared_ptr<const void>& owner,
                                             KeyUse use) const override {
    return engine.load({owner, key_.get()}, use);
  }

  [[nodiscard]] const groth16::AnyKey* as_groth16() const override { return key_.get(); }

 private:
  std::shared_ptr<const groth16::AnyKey> key_;
};

}  // namespace

std::shared_ptr<const HostKey> host_key(std::shared_ptr<const groth16::AnyKey> key) {
  return std::make_shared<const Groth16Key>(std::move(key));
}

std::shared_ptr<const HostKey> host_key(groth16::AnyKey key) {
  return host_key(std::make_shared<const groth16::AnyKey>(std::move(key)));
}

}  // namespace proofmill
