#pragma once

namespace proofmill {

/// What the pacer tells the scheduler of one node.
struct Forecast {};

}  // namespace proofmill
