#include "math/curve/curves.hpp"

namespace proofmill {
namespace {

template <class Field>
Field hex(std::string_view digits) {
  return Field::from_plain(Field::Int::from_hex(digits));
}

}  // namespace

template <>
const Bn254Fq& Bn254G1::b() {
  static const Field value = Field::from_u64(3);
  return value;
}

template <>
const Fp2<Bn254Fq>& Bn254G2::b() {
  static const Field value =
      Field{Bn254Fq::from_u64(Bn254::xi_real), Bn254Fq::one()}.inverse() * Bn254G1::b();
  return value;
}

template <>
const Bls12Fq& Bls12G1::b() {
  static const Field value = Field::from_u64(4);
  return value;
}

template <>
const Fp2<Bls12Fq>& Bls12G2::b() {
  static const Field value = Field{Bls12Fq::from_u64(Bls12::xi_real), Bls12Fq::one()} * Bls12G1::b();
  return value;
}

template <>
const Affine<Bn254G1>& Bn254G1::generator() {
  static const Affine<Bn254G1> point{Field::from_u64(1), Field::from_u64(2)};
  return point;
}

template <>
const Affine<Bn254G2>& Bn254G2::generator() {
  static const Affine<Bn254G2> point{
      {hex<Bn254Fq>("1800deef121f1e76426a00665e5c4479674322d4f75edadd46debd5cd992f6ed"),
       hex<Bn254Fq>("198e9393920d483a7260bfb731fb5d25f1aa493335a9e71297e485b7aef312c2")},
      {hex<Bn254Fq>("12c85ea5db8c6deb4aab71808dcb408fe3d1e7690c43d37b4ce6cc0166fa7daa"),
       hex<Bn254Fq>("090689d0585ff075ec9e99ad690c3395bc4b313370b38ef355acdadcd122975b")}};
  return point;
}

template <>
const Affine<Bls12G1>& Bls12G1::generator() {
  static const Affine<Bls12G1> point{hex<Bls12Fq>("17f1d3a73197d7942695638c4fa9ac0fc3688c4f9774b905"
                                                  "a14e3a3f171bac586c55e83ff97a1aeffb3af00adb22c6bb"),
                                     hex<Bls12Fq>("08b3f481e3aaa0f1a09e30ed741d8ae4fcf5e095d5d00af6"
                                                  "00db18cb2c04b3edd03cc744a2888ae40caa232946c5e7e1")};
  return point;
}

template <>
const Affine<Bls12G2>& Bls12G2::generator() {
  static const Affine<Bls12G2> point{{hex<Bls12Fq>("024aa2b2f08f0a91260805272dc51051c6e47ad4fa403b02"
                                                   "b4510b647ae3d1770bac0326a805bbefd48056c8c121bdb8"),
                                      hex<Bls12Fq>("13e02b6052719f607dacd3a088274f65596bd0d09920b61a"
                                                   "b5da61bbdc7f5049334cf11213945d57e5ac7d055d042b7e")},
                                     {hex<Bls12Fq>("0ce5d527727d6e118cc9cdc6da2e351aadfd9baa8cbdd3a7"
                                                   "6d429a695160d12c923ac9cc3baca289e193548608b82801"),
                                      hex<Bls12Fq>("0606c4a02ea734cc32acd2b02bc28b99cb3e287e85a763af"
                                                   "267492ab572e99ab3f370d275cec1da1aaa9075ff05f79be")}};
  return point;
}

}  // namespace proofmill
