pragma circom 2.1.0;

// One constraint.
template Product() {
    signal input a;
    signal input b;
    signal output c;
    c <== a * b;
}

// No output.
template Factors() {
    signal input a;
    signal input b;
    a * b === 391;
}

// Exactly `steps` constraints.
template Chain(steps) {
    signal input a;
    signal input b;
    signal output c;
    signal value[steps - 1];
    value[0] <== a * b;
    for (var i = 1; i < steps - 1; i++) value[i] <== (value[i - 1] + i) * (3 * value[i - 1] - b);
    c <== value[steps - 2] * a;
}

// A witness of zeros and ones, and a long row.
template Bits(width) {
    signal input a;
    signal input b;
    signal output c;
    signal bit[width];
    var sum = 0;
    for (var i = 0; i < width; i++) {
        bit[i] <-- ((a * 123456789) >> i) & 1;
        bit[i] * (1 - bit[i]) === 0;
        sum += bit[i] * 2 ** i;
    }
    (sum - a * 123456789) * b === 0;
    c <== bit[0] * bit[2];
}

// An output that is zero.
template Zero() {
    signal input a;
    signal input b;
    signal output c;
    c <== (a - 17) * b;
}
