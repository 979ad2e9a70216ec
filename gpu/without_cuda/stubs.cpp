// The functions of gpu/ in a build without nvcc. Such a build has no Card, so those that take one are never
// reached.

#include "base/error.hpp"
#include "gpu/cards.hpp"
#include "gpu/gkr/prover.hpp"
#include "gpu/groth16/butterfly_device.hpp"
#include "gpu/groth16/prover.hpp"
#include "gpu/hash/prover.hpp"
#include "gpu/primitives/msm_pair.hpp"
#include "gpu/primitives/primitives.hpp"

namespace proofmill::gpu {
namespace {

constexpr const char* reason = "this build has no CUDA";

Error no_cuda() {
  return environment_error(std::string("cannot use a card: ") + reason,
                           "install the CUDA Toolkit and run scripts/build, or use --device cpu");
}

}  // namespace

std::string build_description() { return "no CUDA"; }

unsigned card_count() { return 0; }

std::optional<std::string> why_unusable(unsigned /*index*/) { return reason; }

bool has_clmad(unsigned /*index*/) { throw no_cuda(); }

std::unique_ptr<Engine> make_engine(unsigned /*index*/, const Tuning& /*tuning*/) { throw no_cuda(); }

std::unique_ptr<gkr::PartProver> make_gkr_prover(unsigned /*index*/, const Tuning& /*tuning*/,
                                                 const GkrLoad& /*load*/) {
  throw no_cuda();
}

std::unique_ptr<Prover> make_gkr_partition_prover(Card& /*card*/,
                                                  const std::shared_ptr<const gkr::Circuit>& /*circuit*/) {
  throw no_cuda();
}

std::unique_ptr<Prover> make_groth16_prover(Card& /*card*/,
                                            const std::shared_ptr<const groth16::AnyKey>& /*key*/,
                                            KeyUse /*use*/) {
  throw no_cuda();
}

bool groth16_key_fits(Card& /*card*/, const groth16::AnyKey& /*key*/) { throw no_cuda(); }

HostNeeds groth16_host_needs(const Card& /*card*/, const groth16::Shape& /*shape*/,
                             std::uint64_t /*expanded_bytes*/) {
  throw no_cuda();
}

std::unique_ptr<HashProver> make_hash_prover(Card& /*card*/, hash::Circuit /*circuit*/,
                                             unsigned /*wanted_variables*/) {
  throw no_cuda();
}

std::unique_ptr<HashProver> make_hash_prover(unsigned /*index*/, const Tuning& /*tuning*/,
                                             hash::Circuit /*circuit*/, unsigned /*wanted_variables*/) {
  throw no_cuda();
}

template <class Group>
MsmRuns<Group> run_msm(const PrimitiveRun& /*run*/, const groth16::Query<Group>& /*points*/,
                       std::span<const U256> /*scalars*/, KeyUse /*use*/) {
  throw no_cuda();
}

template <class Field>
std::vector<double> run_ntt(const PrimitiveRun& /*run*/, std::span<Field> /*values*/, unsigned /*generator*/,
                            Direction /*direction*/, Coset /*coset*/) {
  throw no_cuda();
}

template <class Group>
MsmPair<Group> load_msm_pair(unsigned /*card*/,
                             const std::array<std::span<const Affine<Group>>, 2>& /*points*/) {
  throw no_cuda();
}

void expand_key(unsigned /*card*/, groth16::AnyKey& /*key*/) { throw no_cuda(); }

PackedWitness fill_on_card(unsigned /*card*/, const OutlinedWitness& /*witness*/) { throw no_cuda(); }

std::size_t bytes_in_use(unsigned /*index*/) { throw no_cuda(); }

template <class Curve>
std::unique_ptr<groth16::ButterflyDevice<Curve>> make_butterfly_device(unsigned /*card*/) {
  throw no_cuda();
}

template <class Curve>
std::unique_ptr<groth16::ButterflyDevice<Curve>> make_butterfly_device(const Card& /*card*/) {
  throw no_cuda();
}

PM_FOR_EACH_CURVE(PM_INSTANTIATE_BUTTERFLY_DEVICE)
PM_FOR_EACH_CURVE(PM_INSTANTIATE_MSM_PAIR)
PM_FOR_EACH_GROUP(PM_INSTANTIATE_RUN_MSM)
PM_FOR_EACH_SCALAR_FIELD(PM_INSTANTIATE_RUN_NTT)

}  // namespace proofmill::gpu
