pragma circom 2.2.0;

bus Point() {
    signal x, y[2];
}

bus Segment() {
    Point() end;
    signal weight;
}

template Scale(factor) {
    input Point() point;
    output Point() scaled;
    scaled.x <== point.x * factor;
    for (var i = 0; i < 2; i++) scaled.y[i] <== point.y[i] * point.x;
}

// The array holds two instances of the template, which circom calls through a table.
template Buses() {
    input Segment() s[2];
    output Point() out[2];
    component scale[2];
    for (var i = 0; i < 2; i++) {
        scale[i] = Scale(i + 2);
        scale[i].point <== s[i].end;
        out[i] <== scale[i].scaled;
    }
    signal output weight <== s[0].weight * s[1].weight;
}

component main = Buses();
