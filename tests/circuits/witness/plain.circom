pragma circom 2.0.0;

// Both the oldest circom and the newest compile this. Some values of `a` make it fail in their own ways.

function settle(a) {
    var x = a;
    while (x == 13) x = a;
    return x;
}

function depth(n) {
    if (n == 0) return 0;
    var rest = depth(n - 1);
    return rest + 1;
}

template Checked() {
    signal input in;
    signal output out;
    assert(in != 7);
    out <== in * in;
}

template Plain() {
    signal input a;
    signal input b[2][2];
    signal output c;
    signal output d;
    component checked = Checked();
    checked.in <== a;
    if (a == 5) log(b[0][0]);
    c <== checked.out + b[0][0] * b[1][1] + b[0][1] + 2 * b[1][0];
    var levels = 3;
    if (a == 11) levels = b[0][0];
    var counted = depth(levels);
    var settled = settle(a);
    d <-- settled + counted + 100 \ (a - 9);
}

component main = Plain();
