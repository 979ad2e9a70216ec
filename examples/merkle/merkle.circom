pragma circom 2.1.0;

include "circomlib/circuits/poseidon.circom";

// "I know the secret behind one of this tree's leaves, and I will not say which."
// The nullifier is the same each time one secret is used for one topic, so nobody can speak twice.
template Membership(depth) {
    signal input topic;
    signal input secret;
    signal input position;
    signal input siblings[depth];
    signal output root;
    signal output nullifier;

    signal isRight[depth];
    signal left[depth];
    signal node[depth + 1];
    node[0] <== Poseidon(1)([secret]);

    var sum = 0;
    for (var level = 0; level < depth; level++) {
        isRight[level] <-- (position >> level) & 1;
        isRight[level] * (isRight[level] - 1) === 0;
        sum += isRight[level] * 2 ** level;

        left[level] <== node[level] + isRight[level] * (siblings[level] - node[level]);
        node[level + 1] <== Poseidon(2)([left[level], node[level] + siblings[level] - left[level]]);
    }
    sum === position;

    root <== node[depth];
    nullifier <== Poseidon(2)([secret, topic]);
}

component main {public [topic]} = Membership(12);
