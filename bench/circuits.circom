pragma circom 2.1.0;

include "circomlib/circuits/bitify.circom";
include "circomlib/circuits/poseidon.circom";
include "circomlib/circuits/sha256/sha256.circom";

// A witness of full-size values.
template PoseidonChain(hashes) {
    signal input seed;
    signal output digest;
    signal value[hashes + 1];
    value[0] <== seed;
    for (var i = 0; i < hashes; i++) value[i + 1] <== Poseidon(2)([value[i], seed]);
    digest <== value[hashes];
}

// A witness of bits.
template Sha256Chain(hashes) {
    signal input seed;
    signal output digest;
    signal bits[hashes + 1][256];
    bits[0] <== Num2Bits(256)(seed);
    for (var i = 0; i < hashes; i++) bits[i + 1] <== Sha256(256)(bits[i]);
    var sum = 0;
    for (var i = 0; i < 248; i++) sum += bits[hashes][i] * 2 ** i;
    digest <== sum;
}
