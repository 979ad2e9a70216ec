pragma circom 2.1.0;

// The same value as it came, after a sum with a large one, or in Montgomery form.
function held(x, form) {
    var large = 2 ** 200 + 12345;
    if (form == 1) return (x + large) - large;
    if (form == 2) return (x / large) * large;
    return x;
}

function apply(operator, x, y) {
    var pair[2] = [x, y];
    var copy[2] = pair;
    // Inside a loop, the compiler has machine code of its own for the operators on small values.
    for (var once = 0; once < 1; once++) {
        if (operator == 0) return x + y;
        if (operator == 1) return x - y;
        if (operator == 2) return x * y;
        if (operator == 3) return x / y;
        if (operator == 4 && copy[1] != 0) return x \ y;
        if (operator == 5 && copy[1] != 0) return x % y;
        if (operator == 6) return x ** y;
        if (operator == 7) return x << y;
        if (operator == 8) return x >> y;
        if (operator == 9) return x & y;
        if (operator == 10) return x | y;
        if (operator == 11) return x ^ y;
        if (operator == 12) return x < y;
        if (operator == 13) return x <= y;
        if (operator == 14) return x > y;
        if (operator == 15) return x >= y;
        if (operator == 16) return x == y;
        if (operator == 17) return x != y;
        if (operator == 18) return x && y;
        if (operator == 19) return x || y;
        if (operator == 20) return !x;
        if (operator == 21) return ~x;
        if (operator == 22) return -x;
        if (operator == 23) return x * x + (x + x) * (y - y);
    }
    return copy[y & 1];
}

// A hash of an operator's results on every pair of values, in every pair of forms.
function survey(operator, values, count) {
    var forms[72];
    for (var i = 0; i < 3 * count; i++) forms[i] = held(values[i \ 3], i % 3);
    var hash = 0;
    for (var i = 0; i < 3 * count; i++) {
        for (var j = 0; j < 3 * count; j++) hash = hash * 1000003 + apply(operator, forms[i], forms[j]);
    }
    return hash;
}

template Operators(size) {
    signal input values[size], count;
    signal output hashes[25];
    for (var operator = 0; operator < 25; operator++) hashes[operator] <-- survey(operator, values, count);
}

component main = Operators(24);
