#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "proofs/files/file_kind.hpp"
#include "proofs/gkr/builder.hpp"
#include "proofs/gkr/expander/cross_layer.hpp"
#include "proofs/gkr/expander/cursor.hpp"
#include "proofs/gkr/expander/files.hpp"

namespace proofmill::gkr {
namespace {

constexpr std::string_view magic = "CIRCUIT6";
constexpr std::uint64_t max_width = std::uint64_t{1} << max_log_width;
constexpr std::uint64_t max_gates = (std::uint64_t{1} << 31) - 1;
constexpr std::uint64_t max_layers = std::uint64_t{1} << 20;
constexpr unsigned max_depth = 256;

// Upper bounds on the memory that a circuit takes, including its Wiring and the builder's temporary arrays.
constexpr std::uint64_t bytes_per_gate = 112;
constexpr std::uint64_t bytes_per_wire = 20;
constexpr std::uint64_t bytes_per_layer = 2048;
// A placement takes no memory. Charging for it limits the time to expand a file.
constexpr std::uint64_t bytes_per_placement = 8;

struct Placement {
  std::uint32_t segment;
  std::uint32_t input_offset;
  std::uint32_t output_offset;
};

/// The size of a segment with all the segments nested in it. Counts saturate at a ceiling far above every
/// limit, so they cannot overflow.
struct Extent {
  static constexpr std::uint64_t ceiling = std::uint64_t{1} << 50;

  std::uint64_t gates = 0;
  std::uint64_t placements = 0;
  unsigned depth = 0;

  void add(const Extent& inner) {
    gates = std::min(ceiling, gates + inner.gates);
    placements = std::min(ceiling, placements + (inner.gates == 0 ? 0 : inner.placements + 1));
    depth = std::max(depth, inner.depth + 1);
  }
};

struct Segment {
  std::uint32_t inputs = 0;
  std::uint32_t outputs = 0;
  std::vector<Placement> children;
  std::vector<Gate> gates;
  Extent extent;
  bool entered = false;
  bool measured = false;
};

class CircuitReader {
 public:
  /// `cursor` must be positioned just after the file's magic.
  explicit CircuitReader(Cursor cursor)
      : cursor_(std::move(cursor)),
        field_(cursor_.field()),
        public_inputs_(cursor_.below(max_width + 1, "the count of public inputs")),
        outputs_(cursor_.below(max_width + 1, "the count of outputs")),
        zero_outputs_(cursor_.below(outputs_ + 1, "the count of outputs that must be zero")),
        builder_(field_, public_inputs_) {}

  Circuit read(std::uint64_t memory_bytes) && {
    segments_.resize(cursor_.count(7 * 8));
    for (Segment& segment : segments_) read_segment(segment);
    read_layers();
    check_size(memory_bytes);
    builder_.take_inputs(segments_[layers_.front()].inputs);
    for (const std::uint32_t layer : layers_) {
      expand({layer, 0, 0});
      builder_.end_layer(segments_[layer].outputs);
    }
    return std::move(builder_).finish(outputs_, zero_outputs_);
  }

 private:
  std::uint32_t read_width() {
    const std::uint32_t width = cursor_.below(max_width + 1, "a segment's width");
    if (!std::has_single_bit(width)) {
      throw cursor_.damaged(fmt::format("a segment's width is {}, not a power of two", format_count(width)));
    }
    return width;
  }

  void read_segment(Segment& segment) {
    segment.inputs = read_width();
    segment.outputs = read_width();
    for (std::uint64_t children = cursor_.count(16); children > 0; --children) {
      const std::uint32_t child = cursor_.below(segments_.size(), "a segment's index");
      for (std::uint64_t places = cursor_.count(16); places > 0; --places) {
        segment.children.push_back({child, cursor_.below(segment.inputs, "an input offset"),
                                    cursor_.below(segment.outputs, "an output offset")});
      }
    }
    for (const GateKind kind : {GateKind::product, GateKind::sum, GateKind::constant}) {
      for (std::uint64_t gates = cursor_.count(9); gates > 0; --gates) read_gate(segment, kind);
    }
    for (std::uint64_t gates = cursor_.count(25); gates > 0; --gates) read_gate(segment, read_custom_kind());
  }

  GateKind read_custom_kind() {
    constexpr std::uint64_t fifth_power = 12345;
    constexpr std::uint64_t first_power = 12346;
    const std::uint64_t type = cursor_.number();
    if (type != fifth_power && type != first_power) {
      throw bad_input(
          fmt::format("{} has a custom gate of type {}, which is not supported", cursor_.name(), type),
          "the supported types are 12345, the fifth power, and 12346, the first");
    }
    if (const std::uint64_t inputs = cursor_.number(); inputs != 1) {
      throw cursor_.damaged(
          fmt::format("a gate of type {} has {} inputs, not one", type, format_count(inputs)));
    }
    // Over GF(2), x⁵ is x.
    return type == fifth_power && field_ != FieldId::gf2 ? GateKind::power : GateKind::sum;
  }

  void read_gate(Segment& segment, GateKind kind) {
    Gate gate{kind};
    if (kind != GateKind::constant) gate.first = cursor_.below(segment.inputs, "a gate's input");
    if (kind == GateKind::product) gate.second = cursor_.below(segment.inputs, "a gate's input");
    gate.output = cursor_.below(segment.outputs, "a gate's output");
    const std::uint64_t tag = cursor_.number(1);
    if (tag == 1) {
      const U256 value = cursor_.wide_number(element_bytes(field_));
      if (!(value < modulus_of(field_))) throw cursor_.damaged("a coefficient is not below the modulus");
      gate.coefficient = builder_.fixed(value);
    } else if (tag == 2) {
      gate.coefficient = coefficient_random;
    } else if (tag == 3 && kind == GateKind::constant) {
      gate.kind = GateKind::public_input;
      gate.first = cursor_.below(public_inputs_, "a public input's index");
    } else {
      throw cursor_.damaged(fmt::format("a coefficient has the tag {}, which its gate cannot have", tag));
    }
    segment.gates.push_back(gate);
  }

  void read_layers() {
    const std::uint64_t count = cursor_.count(8);
    if (count == 0 || count > max_layers) {
      throw cursor_.damaged(fmt::format("it has {}, where 1 to {} are allowed", format_count(count, "layer"),
                                        format_count(max_layers)));
    }
    while (layers_.size() < count) {
      const std::uint32_t layer = cursor_.below(segments_.size(), "a layer's segment");
      if (!layers_.empty() && segments_[layers_.back()].outputs != segments_[layer].inputs) {
        throw cursor_.damaged(fmt::format("layer {} has {}, but the next has {}", layers_.size(),
                                          format_count(segments_[layers_.back()].outputs, "output"),
                                          format_count(segments_[layer].inputs, "input")));
      }
      layers_.push_back(layer);
    }
    if (const std::uint32_t width = segments_[layers_.back()].outputs; outputs_ > width) {
      throw cursor_.damaged(fmt::format("it declares {}, but its last layer has {}",
                                        format_count(outputs_, "output"), format_count(width)));
    }
    if (!cursor_.rest().empty()) {
      throw cursor_.damaged(format_count(cursor_.rest().size(), "byte") + " follow the last layer");
    }
  }

  [[nodiscard]] Error unusable(const std::string& problem) const {
    return bad_input(cursor_.name() + " is damaged: " + problem);
  }

  const Extent& measure(std::uint32_t index, unsigned depth) {
    Segment& segment = segments_[index];
    if (depth + segment.extent.depth > max_depth) {
      throw unusable(fmt::format("its segments nest more than {} deep", max_depth));
    }
    if (segment.measured) return segment.extent;
    if (std::exchange(segment.entered, true))
      throw unusable(fmt::format("segment {} contains itself", index));
    segment.extent.gates = segment.gates.size();
    for (const Placement& place : segment.children) {
      const Segment& child = segments_[place.segment];
      segment.extent.add(measure(place.segment, depth + 1));
      if (place.input_offset + child.inputs > segment.inputs ||
          place.output_offset + child.outputs > segment.outputs) {
        throw unusable(fmt::format("segment {} reaches outside segment {}", place.segment, index));
      }
    }
    std::erase_if(segment.children,
                  [&](const Placement& place) { return segments_[place.segment].extent.gates == 0; });
    segment.measured = true;
    return segment.extent;
  }

  void check_size(std::uint64_t memory_bytes) {
    for (std::uint32_t index = 0; index < segments_.size(); ++index) measure(index, 0);
    Extent whole;
    std::uint64_t wires = 0;
    std::uint32_t widest = public_inputs_;
    for (const std::uint32_t layer : layers_) {
      whole.add(segments_[layer].extent);
      wires += segments_[layer].inputs + segments_[layer].outputs;
      widest = std::max({widest, segments_[layer].inputs, segments_[layer].outputs});
    }
    if (field_ == FieldId::gf2 && widest > max_width >> min_log_binary_instances) {
      throw bad_input(fmt::format("{} has a level of {}, and over GF(2) the limit is {}", cursor_.name(),
                                  format_count(widest, "wire"),
                                  format_count(max_width >> min_log_binary_instances)));
    }
    const std::string gates =
        (whole.gates == Extent::ceiling ? "over " : "") + format_count(whole.gates, "gate");
    if (whole.gates > max_gates) {
      throw bad_input(fmt::format("{} expands to {}, and the limit is {}", cursor_.name(), gates,
                                  format_count(max_gates)));
    }
    const std::uint64_t bytes = whole.gates * bytes_per_gate + whole.placements * bytes_per_placement +
                                (wires + public_inputs_) * bytes_per_wire + layers_.size() * bytes_per_layer;
    if (bytes > memory_bytes) {
      throw bad_input(fmt::format("{} expands to {} on {}, which need up to {} where there is {}",
                                  cursor_.name(), gates, format_count(wires / 2, "wire"), format_bytes(bytes),
                                  format_bytes(memory_bytes)));
    }
  }

  void expand(const Placement& place) {
    const Segment& segment = segments_[place.segment];
    for (const Placement& child : segment.children) {
      expand({child.segment, place.input_offset + child.input_offset,
              place.output_offset + child.output_offset});
    }
    for (Gate gate : segment.gates) {
      gate.output += place.output_offset;
      if (gate.kind != GateKind::public_input) gate.first += place.input_offset;
      gate.second += place.input_offset;
      builder_.add(gate);
    }
  }

  Cursor cursor_;
  FieldId field_;
  std::uint32_t public_inputs_;
  std::uint32_t outputs_;
  std::uint32_t zero_outputs_;
  CircuitBuilder builder_;
  std::vector<Segment> segments_;
  std::vector<std::uint32_t> layers_;
};

}  // namespace

bool is_expander_circuit(std::span<const std::byte> bytes) {
  return std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size()).starts_with(magic);
}

Circuit read_expander_circuit(std::span<const std::byte> bytes, const std::string& name,
                              std::uint64_t memory_bytes) {
  if (!is_expander_circuit(bytes)) {
    refuse_other_kind(bytes, name, "circuit", "a layered circuit");
    if (kind_of_file(bytes, name)) {
      throw bad_input(fmt::format("{} is a layered circuit in another version than {}", name, magic),
                      "compile it with a compiler that writes that version");
    }
    throw bad_input(fmt::format("{} is not a layered circuit: it does not start with {}", name, magic));
  }
  Cursor cursor(bytes, name);
  cursor.number(magic.size());
  try {
    return CircuitReader(cursor).read(memory_bytes);
  } catch (const Error&) {
    if (!is_cross_layer_circuit(cursor)) throw;
    throw bad_input(name + " is a cross-layer circuit, which is not supported",
                    "compile it as a plain layered circuit, whose gates read only the layer before");
  }
}

}  // namespace proofmill::gkr
