#include "systems/groth16/worker/key_source.hpp"

#include "gpu/groth16/prover.hpp"
#include "proofs/groth16/cpu_prover.hpp"
#include "proofs/groth16/key_bytes.hpp"
#include "proofs/groth16/prepared_key.hpp"
#include "proofs/groth16/slice.hpp"
#include "proofs/groth16/slice_name.hpp"
#include "systems/groth16/worker/host_key.hpp"

namespace proofmill::groth16 {
namespace {

/// A slice that is cut from the whole key, which is in memory meanwhile.
class CutSliceSource final : public KeySource {
 public:
  CutSliceSource(std::shared_ptr<const KeySource> whole, const ShardTask& task)
      : KeySource(*whole, task, whole->facts().key_bytes + whole->facts().reading_bytes),
        whole_(std::move(whole)),
        wanted_(task.share) {}

  void fetch(const std::stop_token& stop) const override { whole_->fetch(stop); }

  [[nodiscard]] std::shared_ptr<const HostKey> read_key() const override {
    return host_key(slice_key(proving_key_of(*whole_->read_key()), wanted_));
  }

 private:
  std::shared_ptr<const KeySource> whole_;
  Share wanted_;
};

}  // namespace

KeySource::KeySource(CircuitFacts facts, const Shape& shape, std::uint64_t expanded_bytes)
    : facts_(std::move(facts)), shape_(shape), expanded_bytes_(expanded_bytes) {
  facts_.work = shape.domain();
  facts_.witness_bytes = PackedWitness::max_bytes(shape.wires);
  facts_.public_signals = shape.public_signals;
}

KeySource::KeySource(const KeySource& whole, const ShardTask& task, std::uint64_t reading_bytes)
    : facts_(whole.facts_),
      shape_(whole.shape_),
      expanded_bytes_(share_of(whole.expanded_bytes_, task.share)),
      share_(task.share) {
  facts_.key_bytes = slice_bytes(facts_.key_bytes, task.share);
  facts_.reading_bytes = reading_bytes;
  facts_.handed_over = false;
  facts_.device = task.device;
  if (task.may_optimise && whole.optimiser() != nullptr) facts_.whole_fingerprint = facts_.fingerprint;
  if (!facts_.fingerprint.empty()) facts_.fingerprint = slice_fingerprint(facts_.fingerprint, task.share);
}

std::shared_ptr<const HostKey> KeySource::read_prepared(PreparedReader& file) const {
  return host_key(read_prepared_key(file, shape_));
}

std::shared_ptr<const HostKey> KeySource::read_optimised(PreparedReader& file) const {
  Shape sparse = shape_;
  sparse.form = sparse_form_of(shape_.form);
  return host_key(share_ ? read_prepared_slice(file, sparse, *share_) : read_prepared_key(file, sparse));
}

// The coordinator moves the boundaries of shares as nodes' speeds change, so old slices would pile up.
bool KeySource::supersedes(std::string_view fingerprint) const {
  return share_ && slices_overlap(facts_.fingerprint, fingerprint);
}

HostNeeds KeySource::host_needs(const Engine& engine, const HostKey* key) const {
  const std::uint64_t expanded_bytes =
      key != nullptr ? measure_key(proving_key_of(*key)).expanded : expanded_bytes_;
  // The memory that a prover uses for each wire is for the MSMs, of which a shard computes only its share.
  Shape shape = key != nullptr ? proving_key_of(*key).shape() : shape_;
  if (share_) shape.wires = static_cast<std::uint32_t>(share_of(shape.wires, *share_));
  const gpu::Card* const card = engine.card();
  return card != nullptr ? gpu::groth16_host_needs(*card, shape, expanded_bytes)
                         : cpu_host_needs(shape, expanded_bytes);
}

std::shared_ptr<const KeySource> KeySource::slice(const ShardTask& task) const {
  return std::make_shared<const CutSliceSource>(shared_from_this(), task);
}

}  // namespace proofmill::groth16
