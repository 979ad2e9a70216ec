pragma circom 2.1.0;

include "circomlib/circuits/eddsaposeidon.circom";
include "circomlib/circuits/poseidon.circom";
include "circomlib/circuits/sha256/sha256.circom";

// One circuit for all three, since reading Poseidon's constants is much of circom's time.
template Library() {
    signal input bits[24], enabled, key[2], r8[2], s, message;
    signal output sha256[256] <== Sha256(24)(bits);
    signal output poseidon <== Poseidon(5)([r8[0], r8[1], key[0], key[1], message]);
    EdDSAPoseidonVerifier()(enabled, key[0], key[1], s, r8[0], r8[1], message);
}

component main = Library();
