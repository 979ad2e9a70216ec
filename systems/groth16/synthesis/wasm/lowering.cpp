#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "systems/groth16/synthesis/wasm/steps.hpp"

namespace proofmill::wasm {
namespace {

// clang-format off
enum Opcode : std::uint8_t {
  unreachable = 0x00, nop = 0x01, block = 0x02, loop = 0x03, if_ = 0x04, else_ = 0x05, end = 0x0b,
  br = 0x0c, br_if = 0x0d, br_table = 0x0e, return_ = 0x0f, call = 0x10, call_indirect = 0x11,
  drop = 0x1a, select = 0x1b, local_get = 0x20, local_set = 0x21, local_tee = 0x22,
  first_access = 0x28, first_store = 0x36, memory_size = 0x3f, memory_grow = 0x40,
  i32_const = 0x41, i64_const = 0x42,
  i32_eqz = 0x45, i32_eq = 0x46, i64_eqz = 0x50, i64_eq = 0x51, f32_eq = 0x5b,
  i32_clz = 0x67, i64_clz = 0x79, f32_abs = 0x8b,
  wrap = 0xa7, extend_s = 0xac, extend_u = 0xad,
  i32_extend8 = 0xc0, i32_extend16 = 0xc1, i64_extend8 = 0xc2, i64_extend16 = 0xc3, i64_extend32 = 0xc4,
};

/// The bytes that each load and store moves: negative if it extends the sign, and zero for a float's.
constexpr std::array<int, memory_size - first_access> access_bytes{
    4, 8, 0, 0, -1, 1, -2, 2, -1, 1, -2, 2, -4, 4,
    4, 8, 0, 0, 1, 2, 1, 2, 4};
// clang-format on

constexpr std::uint8_t no_result = 0x40;
constexpr std::uint8_t i32_type = 0x7f;
constexpr std::uint32_t no_label = ~std::uint32_t{0};

Op nth_after(Op first, int distance) { return static_cast<Op>(static_cast<int>(first) + distance); }

/// Follows the operand stack through a validated body. An entry of the stack may refer to a variable or to
/// its own slot, and is written to that slot only when the variable changes or control may branch.
class Lowering {
 public:
  Lowering(const Module& module, std::uint32_t function)
      : module_(&module), rest_(module.functions[function].body) {
    const Signature& signature = module.signature(function);
    routine_.parameters = static_cast<std::uint32_t>(signature.parameters.size());
    std::uint64_t variables = 1 + routine_.parameters;
    for (const char type : signature.parameters) routine_.is_wide.push_back(type == 'l');
    for (std::uint32_t groups = index(); groups > 0 && variables <= max_slots; --groups) {
      variables += index();
      routine_.is_wide.resize(std::min<std::uint64_t>(variables, max_slots), byte() != i32_type);
    }
    if (variables > max_slots) throw Unusable("a function has too many variables");
    routine_.slots = routine_.variables = static_cast<std::uint32_t>(variables);
    blocks_.push_back({new_label(), 0, !signature.results.empty()});
  }

  Routine run() && {
    while (!blocks_.empty()) instruction(byte());
    routine_.steps.push_back({Op::leave, 0, stack_.empty() ? Operand{} : stack_.back(), {}, true});
    return std::move(routine_);
  }

 private:
  struct Block {
    std::uint32_t label;  ///< Where a branch to it goes.
    std::size_t height;
    bool has_result;
    bool is_loop = false;
    std::uint32_t else_label = no_label;  ///< Of an `if`, until it is placed.
  };

  std::uint8_t byte() {
    if (rest_.empty()) throw Unusable("a function is cut short");
    return static_cast<std::uint8_t>(std::exchange(rest_, rest_.subspan(1)).front());
  }

  std::uint64_t leb128(bool is_signed) {
    std::uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      const std::uint64_t next = byte();
      value |= (next & 0x7f) << (shift % 64);
      if (next >= 0x80) continue;
      return is_signed && next >= 0x40 && shift < 57 ? value | ~std::uint64_t{0} << (shift + 7) : value;
    }
  }

  std::uint32_t index() { return static_cast<std::uint32_t>(leb128(false)); }
  std::uint32_t new_label() { return routine_.labels++; }
  void emit(const Step& step) { routine_.steps.push_back(step); }
  void place(std::uint32_t label) { emit({Op::label, 0, {}, {}, false, label}); }
  void jump(std::uint32_t label) { emit({Op::jump_unless, 0, {}, {}, false, label}); }

  void move(std::uint32_t target, const Operand& value) {
    if (value != Operand{target}) emit({Op::move, target, value, {}, true});
  }

  std::uint32_t slot_at(std::size_t height) {
    if (routine_.variables + height >= max_slots) throw Unusable("an expression is too deep");
    const auto slot = static_cast<std::uint32_t>(routine_.variables + height);
    routine_.slots = std::max(routine_.slots, slot + 1);
    return slot;
  }

  /// After a branch, code that cannot be reached may pop what nothing pushed.
  Operand pop() {
    if (stack_.size() <= blocks_.back().height) return {};
    const Operand top = stack_.back();
    stack_.pop_back();
    return top;
  }

  void push(const Operand& value) {
    const std::uint32_t own = slot_at(stack_.size());
    stack_.push_back(value);
    if (value.slot > own) settle(stack_.size() - 1);
  }

  void push_result(Step step) {
    step.target = slot_at(stack_.size());
    emit(step);
    stack_.push_back({step.target});
  }

  void settle(std::size_t height) {
    move(slot_at(height), stack_[height]);
    stack_[height] = {slot_at(height)};
  }

  void jump_on(Operand condition, bool when, std::uint32_t label) {
    if (!routine_.steps.empty() && condition == Operand{slot_at(stack_.size())}) {
      const Step last = routine_.steps.back();
      if (last.op == Op::eq && !last.wide && last.target == condition.slot && last.b == Operand{}) {
        routine_.steps.pop_back();
        condition = last.a;
        when = !when;
      }
    }
    emit({when ? Op::jump_if : Op::jump_unless, 0, condition, {}, false, label});
  }

  void open_block(std::uint8_t opcode) {
    const Operand condition = opcode == if_ ? pop() : Operand{};
    for (std::size_t height = 0; height < stack_.size(); ++height) settle(height);
    Block opened{new_label(), stack_.size(), byte() != no_result, opcode == loop};
    if (opcode == loop) place(opened.label);
    if (opcode == if_) {
      opened.else_label = new_label();
      jump_on(condition, false, opened.else_label);
    }
    blocks_.push_back(opened);
  }

  void close_arm(bool is_last) {
    Block& closing = blocks_.back();
    if (closing.has_result) move(slot_at(closing.height), pop());
    stack_.resize(closing.height);
    if (!is_last) jump(closing.label);
    if (closing.else_label != no_label) place(std::exchange(closing.else_label, no_label));
    if (!is_last) return;
    if (!closing.is_loop) place(closing.label);
    if (closing.has_result) stack_.push_back({slot_at(closing.height)});
    blocks_.pop_back();
  }

  void branch(std::size_t depth, const Operand& condition) {
    const Block& to = blocks_.at(blocks_.size() - 1 - depth);
    if (to.is_loop || !to.has_result) {
      jump_on(condition, true, to.label);
      return;
    }
    const std::uint32_t past = new_label();
    jump_on(condition, false, past);
    move(slot_at(to.height), stack_.empty() ? Operand{} : stack_.back());
    jump(to.label);
    place(past);
  }

  void branch_always(std::size_t depth) {
    branch(depth, {0, 1});
    stack_.resize(blocks_.back().height);
  }

  void branch_by_table() {
    const Operand choice = pop();
    const std::uint32_t matches = slot_at(stack_.size() + 1);
    for (std::uint32_t i = 0, count = index(); i < count; ++i) {
      emit({Op::eq, matches, choice, {0, i}});
      branch(index(), {matches});
    }
    branch_always(index());
  }

  void choose() {
    const Operand condition = pop();
    const Operand otherwise = pop();
    push(pop());
    settle(stack_.size() - 1);
    const std::uint32_t past = new_label();
    emit({Op::jump_if, 0, condition, {}, false, past});
    move(stack_.back().slot, otherwise);
    place(past);
  }

  void invoke(const Signature& signature, const Step& step) {
    for (auto i = static_cast<std::uint32_t>(signature.parameters.size()); i-- > 0;) {
      emit({Op::argument, 0, pop(), {}, signature.parameters[i] == 'l', i});
    }
    signature.results.empty() ? emit(step) : push_result(step);
  }

  void invoke_from_table() {
    const std::uint32_t type = index();
    byte();
    push_result({Op::look_up, 0, pop(), {0, type}});
    invoke(module_->types.at(type), {Op::call_indirect, 0, pop()});
  }

  std::uint32_t variable() {
    const std::uint32_t local = index();
    if (local >= routine_.variables - 1) throw Unusable("a function uses a variable that it lacks");
    return local + 1;
  }

  void set_variable(bool keeps_value) {
    const std::uint32_t slot = variable();
    const Operand value = pop();
    for (std::size_t height = 0; height < stack_.size(); ++height) {
      if (stack_[height].slot == slot) settle(height);
    }
    move(slot, value);
    if (keeps_value) push({slot});
  }

  void access(std::uint8_t opcode) {
    const int bytes = access_bytes.at(opcode - first_access);
    if (bytes == 0) throw Unusable("it uses floating point");
    index();  // The alignment, which is only a hint.
    Step step{bytes < 0 ? Op::load_s : Op::load_u};
    step.number = index();
    step.bytes = static_cast<std::uint8_t>(std::abs(bytes));
    if (opcode >= first_store) {
      step.op = Op::store;
      step.b = pop();
    }
    step.a = pop();
    step.op == Op::store ? emit(step) : push_result(step);
  }

  void compute(Op op, bool wide, const Operand& b) {
    const Operand a = pop();
    if (op == Op::add && (a.is_constant() || b.is_constant())) {
      push(folded(a.slot + b.slot, a.addend + b.addend, wide));
    } else if (op == Op::sub && b.is_constant()) {
      push(folded(a.slot, a.addend - b.addend, wide));
    } else if (op == Op::mul && a.is_constant() && b.is_constant()) {
      push(folded(0, a.addend * b.addend, wide));
    } else if (op == Op::mul && (a.is_constant() || b.is_constant())) {
      scale(a.is_constant() ? b : a, a.is_constant() ? a.addend : b.addend, wide);
    } else if (op == Op::add) {
      push_result({op, 0, {a.slot}, {b.slot}, wide});
      stack_.back() = folded(stack_.back().slot, a.addend + b.addend, wide);
    } else {
      push_result({op, 0, a, b, wide});
    }
  }

  void scale(const Operand& value, std::uint64_t factor, bool wide) {
    if (factor == 1) {
      push(value);
      return;
    }
    push_result({Op::mul, 0, {value.slot}, {0, factor}, wide});
    stack_.back() = folded(stack_.back().slot, value.addend * factor, wide);
  }

  /// An i32's constant is kept sign-extended, which gives it the shorter encodings.
  static Operand folded(std::uint32_t slot, std::uint64_t addend, bool wide) {
    return {slot, wide ? addend : static_cast<std::uint64_t>(static_cast<std::int32_t>(addend))};
  }

  void extend_sign(unsigned bits) {
    compute(Op::shl, true, {0, 64 - bits});
    compute(Op::shr_s, true, {0, 64 - bits});
  }

  void arithmetic(std::uint8_t opcode) {
    if (opcode >= i32_eq && opcode < f32_eq) {
      const bool wide = opcode >= i64_eq;
      compute(nth_after(Op::eq, opcode - (wide ? i64_eq : i32_eq)), wide, pop());
    } else if (opcode >= i32_clz && opcode < f32_abs) {
      const bool wide = opcode >= i64_clz;
      const Op op = nth_after(Op::clz, opcode - (wide ? i64_clz : i32_clz));
      compute(op, wide, op <= Op::popcnt ? Operand{} : pop());
    } else {
      throw Unusable(fmt::format("it uses the instruction {:#04x}, which is not on integers", opcode));
    }
  }

  void instruction(std::uint8_t opcode) {
    switch (opcode) {
      case unreachable:
        emit({Op::unreachable});
        stack_.resize(blocks_.back().height);
        break;
      case nop:
      case wrap: break;
      case block:
      case loop:
      case if_: open_block(opcode); break;
      case else_:
      case end: close_arm(opcode == end); break;
      case br: branch_always(index()); break;
      case br_if: branch(index(), pop()); break;
      case br_table: branch_by_table(); break;
      case return_:
        emit({Op::leave, 0, blocks_.front().has_result ? pop() : Operand{}, {}, true});
        stack_.resize(blocks_.back().height);
        break;
      case call: {
        const std::uint32_t callee = index();
        invoke(module_->types[module_->functions.at(callee).type], {Op::call, 0, {}, {}, false, callee});
        break;
      }
      case call_indirect: invoke_from_table(); break;
      case drop: pop(); break;
      case select: choose(); break;
      case local_get: push({variable()}); break;
      case local_set:
      case local_tee: set_variable(opcode == local_tee); break;
      case memory_size:
      case memory_grow:
        byte();
        push_result(opcode == memory_size ? Step{Op::memory_size} : Step{Op::memory_grow, 0, pop()});
        break;
      case i32_const:
      case i64_const: push({0, leb128(true)}); break;
      case i32_eqz:
      case i64_eqz: compute(Op::eq, opcode == i64_eqz, {}); break;
      case extend_u: compute(Op::bit_or, false, {}); break;
      case i32_extend8:
      case i64_extend8: extend_sign(8); break;
      case i32_extend16:
      case i64_extend16: extend_sign(16); break;
      case extend_s:
      case i64_extend32: extend_sign(32); break;
      default: opcode >= first_access&& opcode < memory_size ? access(opcode) : arithmetic(opcode);
    }
  }

  const Module* module_;
  std::span<const std::byte> rest_;
  Routine routine_;
  std::vector<Operand> stack_;
  std::vector<Block> blocks_;
};

}  // namespace

Routine lower(const Module& module, std::uint32_t function) { return Lowering(module, function).run(); }

}  // namespace proofmill::wasm
