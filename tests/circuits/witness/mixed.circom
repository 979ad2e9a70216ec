pragma circom 2.0.0;

// Public and private inputs take turns. No constraint holds `free`, so any value of it has a valid proof.
template Mixed() {
    signal input secret;
    signal input shown[2];
    signal input hidden[2];
    signal input free;
    signal output out[2];
    out[0] <== secret * shown[0] + hidden[1];
    out[1] <== shown[1] * hidden[0];
}

component main {public [shown, free]} = Mixed();
