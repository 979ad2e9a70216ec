// Compiles steps to x86-64, each by a fixed pattern. A witness program spends its time in loops that call the
// field's functions. So there a call is replaced by the function's FastPath, if it has one, and the variables
// that the loops read most are kept in registers.
//
// Functions follow the C calling convention. r15 holds the address of the program's memory, and rbp that of
// the frame. Every address in that memory is a 32-bit value plus a 32-bit offset, so it cannot leave the
// Instance's reserved range.

#include <algorithm>
#include <bit>
#include <optional>

#include "systems/groth16/synthesis/wasm/call_site.hpp"
#include "systems/groth16/synthesis/wasm/code.hpp"
#include "systems/groth16/synthesis/wasm/loops.hpp"
#include "systems/groth16/synthesis/wasm/mapping.hpp"

namespace proofmill::wasm {
namespace {

using namespace x86;

#ifdef __x86_64__
constexpr bool host_is_x86_64 = true;
#else
constexpr bool host_is_x86_64 = false;
#endif

/// A branch has a range of only 2 GiB.
constexpr std::size_t max_code_bytes = std::size_t{1} << 30;

constexpr std::array<Register, max_parameters> argument_registers{rdi, rsi, rdx, rcx, r8, r9};

/// Each holds an i32, zero-extended. A function that uses one for a variable saves it in that variable's
/// place in the frame.
constexpr std::array variable_registers{rbx, r12, r13, r14};

/// For the addresses that a FastPath's arguments point to.
constexpr std::array pointer_registers{rdi, rsi, r8};

/// For Op::eq to Op::ge_u.
constexpr std::array<Opcode, 10> set_if{sete, setne, setl, setb, setg, seta, setle, setbe, setge, setae};

/// The digits of the shifts from Op::shl to Op::rotr.
constexpr std::array<int, 5> shift_digits{shl_digit, 7, shr_digit, 0, 1};

/// rbp points this far into the frame, so that 32 slots have a displacement of one byte.
constexpr std::int32_t frame_bias = 128;

Address place_of(std::uint32_t slot) { return {rbp, frame_bias - 8 * static_cast<std::int32_t>(slot)}; }

struct Reference {
  std::size_t branch;
  std::uint32_t to;  ///< A label, a step or a function.
};

/// Steps with fast paths, as call_site.hpp describes them. The same steps with ordinary calls are written
/// after the function's end.
struct Statement {
  std::size_t first_step = 0;
  std::size_t end_step = 0;
  std::vector<Reference>
      exits;  ///< Each goes to the step with a call's first argument, in the order of the steps.
  std::size_t resume = 0;
};

/// Bounds the time of a search among the places that a statement has checked.
constexpr std::size_t max_checked_places = 32;

class Compiler final : CallSite {
 public:
  /// `entries` will hold each function's address.
  Compiler(const Module& module, const std::byte* const* entries) : module_(&module), entries_(entries) {
    // The entry point from C++, at offset 0. Its parameters are (arguments, memory, function).
    out_.raw({0x41, 0x57});  // push r15
    out_.on(mov_from, true, r15, rsi);
    out_.on(mov_from, true, r11, rdx);
    out_.on(mov_from, true, rax, rdi);
    for (std::size_t i = 0; i < max_parameters; ++i) {
      out_.on(mov_from, true, argument_registers[i], Address{rax, static_cast<std::int32_t>(8 * i)});
    }
    out_.on(indirect, false, call_digit, r11);
    out_.raw({0x41, 0x5f, 0xc3});  // pop r15; ret
  }

  void add(HostFunction host) {
    begin_function();
    out_.on(mov_from, true, rcx, r15);
    out_.set(rax, reinterpret_cast<std::uintptr_t>(host));
    out_.on(indirect, false, jmp_digit, rax);
  }

  void add(const Routine& routine) {
    begin_function();
    const std::vector<bool> in_loop = find_steps_in_loops(routine);
    in_registers_ = most_read_variables(routine, in_loop, variable_registers.size());
    variables_ = routine.variables;
    open_frame(routine);
    labels_.assign(routine.labels, 0);
    jumps_.clear();
    for (step_ = 0; step_ < routine.steps.size();) {
      const std::size_t length = in_loop[step_] ? fast_call_length(routine.steps) : 0;
      if (length > 0) {
        write_fast_path(routine, length);
        continue;
      }
      if (routine.steps[step_].op > Op::load_u) close_statement();
      stored_in_rax_.reset();
      write_step(routine);
    }
    write_ordinary_statements(routine);
    for (const Reference& jump : jumps_) out_.set_destination(jump.branch, labels_[jump.to]);
    if (out_.here() > max_code_bytes) throw Unusable("it has too much code");
  }

  const std::vector<std::uint8_t>& link() {
    for (const Reference& call : calls_) out_.set_destination(call.branch, starts_[call.to]);
    return out_.bytes();
  }

  [[nodiscard]] std::size_t start_of(std::size_t function) const { return starts_[function]; }

 private:
  /// Whether `step` takes `slot` off the operand stack, and reads it only from rax.
  static bool consumes(const Step& step, std::uint32_t slot, const Routine& routine) {
    if (slot < routine.variables || (step.a.slot != slot && step.b.slot != slot)) return false;
    if (step.op == Op::jump_if || step.op == Op::jump_unless || step.op == Op::store) return true;
    const bool reads_rax =
        step.op == Op::add || step.op == Op::mul || step.op == Op::move || step.op == Op::load_u;
    return reads_rax && step.target <= slot;
  }

  void write_step(const Routine& routine) {
    translate(routine.steps[step_++]);
    keep_result(routine);
  }

  /// Saves the result of the step before the current one.
  void keep_result(const Routine& routine) {
    const std::uint32_t target = routine.steps[step_ - 1].target;
    if (target == 0) return;
    if (!consumes(routine.steps[step_], target, routine)) on_slot(mov_to, !register_of(target), rax, target);
    slot_in_rax_ = target;
    std::erase_if(checked_, [&](const Operand& place) { return place.slot == target; });
  }

  /// The count of steps in the call that starts at the current step. Zero unless there is one, with a fast
  /// path.
  [[nodiscard]] std::size_t fast_call_length(std::span<const Step> steps) const {
    if (steps[step_].op != Op::argument || (step_ > 0 && steps[step_ - 1].op == Op::argument)) return 0;
    const std::size_t length = steps[step_].number + 2;
    const Step& call = steps[step_ + length - 1];
    return call.op == Op::call && module_->functions[call.number].fast_path != nullptr ? length : 0;
  }

  void write_fast_path(const Routine& routine, std::size_t length) {
    const auto call = std::span(routine.steps).subspan(step_, length);
    if (!statement_start_) statement_start_ = step_;
    for (const Step& argument : call.first(length - 1)) {
      arguments_.at(argument.number) = argument.a;
      pointees_.at(argument.number) = locate_pointee(argument.a, pointer_registers.at(argument.number));
    }
    stored_before_ = std::exchange(stored_in_rax_, std::nullopt);
    module_->functions[call.back().number].fast_path(*this);
    slot_in_rax_ = 0;
    step_ += length;
    keep_result(routine);
    if (std::exchange(ends_statement_, false)) close_statement();
  }

  /// The constant is added in 64 bits. So a sum that passes 2^32, which none of circom's does, traps where
  /// WebAssembly's would wrap around.
  Address locate_pointee(const Operand& pointer, Register spare) {
    const auto addend = static_cast<std::int32_t>(pointer.addend);
    if (addend < 0) {
      fetch(spare, pointer, false);
      return {r15, 0, spare};
    }
    if (pointer.is_constant()) return {r15, addend};
    const auto held = register_of(pointer.slot);
    if (!held) fetch(spare, {pointer.slot}, false);
    return {r15, addend, held.value_or(spare)};
  }

  Assembler& out() override { return out_; }
  [[nodiscard]] Address pointee(unsigned argument) const override { return pointees_.at(argument); }
  [[nodiscard]] bool is_in_rax(unsigned argument) const override {
    return stored_before_ == arguments_.at(argument);
  }
  void end_statement() override { ends_statement_ = true; }

  void call_instead_if(Opcode condition) override {
    exits_.push_back({out_.branch(condition), static_cast<std::uint32_t>(step_)});
  }

  void prefetch_beyond(unsigned argument, std::int32_t bytes) override {
    Address ahead = pointees_.at(argument);
    if (arguments_.at(argument).slot >= variables_ &&
        !__builtin_add_overflow(ahead.displacement, bytes, &ahead.displacement))
      out_.on(prefetch, false, all_caches_digit, ahead);
  }

  bool mark_checked(unsigned argument) override {
    if (std::ranges::count(checked_, arguments_.at(argument)) > 0) return true;
    if (checked_.size() < max_checked_places) checked_.push_back(arguments_.at(argument));
    return false;
  }

  void store_result() override {
    out_.on(mov_to, true, rax, pointees_[0]);
    std::ignore = mark_checked(0);
    stored_in_rax_ = arguments_[0];
  }

  void close_statement() {
    if (!statement_start_) return;
    statements_.push_back({*statement_start_, step_, std::exchange(exits_, {}), out_.here()});
    statement_start_.reset();
    checked_.clear();
    stored_in_rax_.reset();
  }

  void write_ordinary_statements(const Routine& routine) {
    for (const Statement& statement : std::exchange(statements_, {})) {
      auto exit = statement.exits.begin();
      slot_in_rax_ = 0;
      for (step_ = statement.first_step; step_ < statement.end_step; write_step(routine)) {
        for (; exit != statement.exits.end() && exit->to == step_; ++exit) {
          out_.set_destination(exit->branch, out_.here());
          slot_in_rax_ = 0;
        }
      }
      out_.set_destination(out_.branch(jmp_near), statement.resume);
    }
  }

  [[nodiscard]] std::optional<Register> register_of(std::uint32_t slot) const {
    const auto found = std::ranges::find(in_registers_, slot);
    if (found == in_registers_.end()) return std::nullopt;
    return variable_registers[static_cast<std::size_t>(found - in_registers_.begin())];
  }

  void on_slot(Opcode opcode, bool wide, Register reg, std::uint32_t slot) {
    const auto held = register_of(slot);
    held ? out_.on(opcode, wide, reg, *held) : out_.on(opcode, wide, reg, place_of(slot));
  }

  void begin_function() {
    out_.align();
    starts_.push_back(out_.here());
    slot_in_rax_ = 0;
  }

  void open_frame(const Routine& routine) {
    out_.raw({0x55});  // push rbp
    out_.on(lea, true, rbp, Address{rsp, -frame_bias});
    out_.on_constant(sub_digit, true, rsp, routine.slots / 2 * 16);
    for (std::uint32_t i = 0; i < routine.parameters; ++i) {
      out_.on(mov_to, true, argument_registers[i], place_of(i + 1));
    }
    const std::uint32_t locals = routine.variables - routine.parameters - 1;
    out_.set(rax, 0);
    if (locals <= 32) {
      for (std::uint32_t i = 1; i <= locals; ++i)
        out_.on(mov_to, true, rax, place_of(routine.parameters + i));
    } else {
      out_.on(lea, true, rdi, place_of(routine.variables - 1));
      out_.set(rcx, locals);
      out_.raw({0xf3, 0x48, 0xab});  // rep stosq
    }
    for (std::size_t i = 0; i < in_registers_.size(); ++i) {
      out_.on(mov_from, true, rax, place_of(in_registers_[i]));
      out_.on(mov_to, true, variable_registers[i], place_of(in_registers_[i]));
      out_.on(mov_from, false, variable_registers[i], rax);
    }
  }

  void leave(const Step& step) {
    fetch(rax, step.a, true);
    for (std::size_t i = 0; i < in_registers_.size(); ++i)
      out_.on(mov_from, true, variable_registers[i], place_of(in_registers_[i]));
    out_.on(lea, true, rsp, Address{rbp, frame_bias});
    out_.raw({0x5d, 0xc3});  // pop rbp; ret
  }

  /// Loads an operand into `target`, zero-extending an i32. It changes only `target` and r11.
  void fetch(Register target, const Operand& value, bool wide) {
    const auto held = value.slot == slot_in_rax_ ? rax : register_of(value.slot);
    if (value.is_constant()) {
      out_.set(target, wide ? value.addend : static_cast<std::uint32_t>(value.addend));
    } else if (held && !wide && value.addend != 0) {
      out_.on(lea, false, target, Address{*held, static_cast<std::int32_t>(value.addend)});
    } else {
      if (value.slot != slot_in_rax_) {
        on_slot(mov_from, wide, target, value.slot);
      } else if (target != rax || !wide) {
        out_.on(mov_from, wide, target, rax);
      }
      if (wide && !fits_32_bits(value.addend)) {
        out_.set(r11, value.addend);
        out_.on(add_from, true, target, r11);
      } else if (value.addend != 0) {
        out_.on_constant(add_digit, wide, target, value.addend);
      }
    }
    if (target == rax) slot_in_rax_ = 0;
  }

  /// The same for rax, but an i32's upper half may be arbitrary.
  void fetch_operand(const Operand& value, bool wide) {
    if (!value.is_constant() && value == Operand{slot_in_rax_}) {
      slot_in_rax_ = 0;
    } else {
      fetch(rax, value, wide);
    }
  }

  static bool has_immediate(const Step& step) {
    return step.b.is_constant() && (!step.wide || fits_32_bits(step.b.addend));
  }

  void fetch_both(const Step& step) {
    fetch(rcx, step.b, step.wide);
    fetch(rax, step.a, step.wide);
  }

  void combine(int digit, const Step& step) {
    if (has_immediate(step)) {
      fetch_operand(step.a, step.wide);
      out_.on_constant(digit, step.wide, rax, step.b.addend);
    } else if (step.b.addend == 0 && step.b.slot != slot_in_rax_) {
      fetch_operand(step.a, step.wide);
      on_slot(static_cast<Opcode>(add_from + 8 * digit), step.wide, rax, step.b.slot);
    } else if (step.op == Op::add && step.b == Operand{slot_in_rax_} && step.a.addend == 0 &&
               !step.a.is_constant() && step.a != step.b) {
      on_slot(add_from, step.wide, rax, step.a.slot);
    } else {
      fetch_both(step);
      out_.on(static_cast<Opcode>(add_from + 8 * digit), step.wide, rax, rcx);
    }
  }

  void multiply(const Step& step) {
    if (has_immediate(step)) {
      fetch_operand(step.a, step.wide);
      out_.on(imul_constant, step.wide, rax, rax);
      out_.immediate(step.b.addend, 4);
    } else {
      fetch_both(step);
      out_.on(imul, step.wide, rax, rcx);
    }
  }

  Address locate(const Step& step) {
    if (const auto held = register_of(step.a.slot); held && step.a.addend == 0 && fits_32_bits(step.number))
      return {r15, static_cast<std::int32_t>(step.number), *held};
    fetch(rax, step.a, false);
    if (fits_32_bits(step.number)) return {r15, static_cast<std::int32_t>(step.number), rax};
    out_.set(r11, step.number);
    out_.on(add_from, true, rax, r11);
    return {r15, 0, rax};
  }

  void load(const Step& step) {
    constexpr std::array<Opcode, 4> extending_sign{0x0fbe, 0x0fbf, 0x63, mov_from};
    constexpr std::array<Opcode, 4> extending_zero{movzx_byte, 0x0fb7, mov_from, mov_from};
    const bool is_signed = step.op == Op::load_s;
    const auto size = static_cast<std::size_t>(std::countr_zero(step.bytes));
    out_.on((is_signed ? extending_sign : extending_zero)[size], is_signed || step.bytes == 8, rax,
            locate(step));
  }

  void store(const Step& step) {
    fetch(rcx, step.b, step.bytes == 8);
    const Address address = locate(step);
    if (step.bytes == 2) out_.raw({0x66});
    out_.on(step.bytes == 1 ? Opcode{0x88} : mov_to, step.bytes == 8, rcx, address);
  }

  void jump(const Step& step) {
    const bool when = step.op == Op::jump_if;
    if (!step.a.is_constant()) {
      fetch_operand(step.a, false);
      out_.on(test, false, rax, rax);
      jumps_.push_back({out_.branch(when ? jnz : jz), step.number});
    } else if ((static_cast<std::uint32_t>(step.a.addend) != 0) == when) {
      jumps_.push_back({out_.branch(jmp_near), step.number});
    }
  }

  void call_indirect(const Step& step) {
    fetch(rax, step.a, false);
    out_.set(r11, reinterpret_cast<std::uintptr_t>(entries_));
    out_.raw({0x41, 0xff, 0x14, 0xc3});  // call [r11 + 8 · rax]
  }

  void call_evaluate(const Step& step) {
    fetch(rdx, step.a, step.wide);
    fetch(rcx, step.b, step.wide);
    out_.set(rdi, static_cast<std::uint64_t>(step.op));
    out_.set(rsi, step.wide ? 1 : 0);
    out_.set(rax, reinterpret_cast<std::uintptr_t>(&evaluate));
    out_.on(indirect, false, call_digit, rax);
  }

  /// Leaves the step's result in rax.
  void translate(const Step& step) {
    const auto number = static_cast<std::size_t>(step.op);
    switch (step.op) {
      case Op::argument: fetch(argument_registers[step.number], step.a, step.wide); return;
      case Op::add: combine(add_digit, step); break;
      case Op::sub: combine(sub_digit, step); break;
      case Op::bit_and: combine(and_digit, step); break;
      case Op::bit_or: combine(or_digit, step); break;
      case Op::bit_xor: combine(xor_digit, step); break;
      case Op::mul: multiply(step); break;
      case Op::move: fetch(rax, step.a, true); break;
      case Op::load_s:
      case Op::load_u: load(step); break;
      case Op::store: store(step); break;
      case Op::label: labels_[step.number] = out_.here(); break;
      case Op::jump_if:
      case Op::jump_unless: jump(step); break;
      case Op::call: calls_.push_back({out_.branch(call_near), step.number}); break;
      case Op::call_indirect: call_indirect(step); break;
      case Op::leave: leave(step); break;
      default:
        if (step.op <= Op::ge_u) {
          combine(cmp_digit, step);
          out_.set_eax_if(set_if[number]);
        } else if (step.op >= Op::shl && step.op <= Op::rotr) {
          fetch_both(step);
          out_.on(shift_by_cl, step.wide, shift_digits[number - static_cast<std::size_t>(Op::shl)], rax);
        } else {
          call_evaluate(step);
        }
    }
    slot_in_rax_ = 0;
  }

  const Module* module_;
  const std::byte* const* entries_;
  Assembler out_;
  std::vector<std::uint32_t> in_registers_;  ///< The slot that each of `variable_registers` holds.
  std::uint32_t variables_ = 0;
  std::size_t step_ = 0;
  std::vector<Statement> statements_;

  // The statement that is being written.
  std::optional<std::size_t> statement_start_;
  std::vector<Reference> exits_;
  std::vector<Operand> checked_;
  std::optional<Operand> stored_in_rax_, stored_before_;
  std::array<Operand, pointer_registers.size()> arguments_{};
  std::array<Address, pointer_registers.size()> pointees_{};
  bool ends_statement_ = false;

  std::vector<std::size_t> starts_, labels_;
  std::vector<Reference> calls_, jumps_;
  std::uint32_t slot_in_rax_ = 0;
};

class MachineCode final : public Code {
 public:
  MachineCode(const Module& module, const RoutineSource& routine_of) : entries_(module.functions.size()) {
    Compiler compiler(module, entries_.data());
    for (std::uint32_t i = 0; i < entries_.size(); ++i) {
      const HostFunction host = module.functions[i].host;
      host != nullptr ? compiler.add(host) : compiler.add(routine_of(i));
    }
    const std::vector<std::uint8_t>& linked = compiler.link();
    code_ = Mapping::zeroed(linked.size());
    std::memcpy(code_.data(), linked.data(), linked.size());
    for (std::size_t i = 0; i < entries_.size(); ++i) entries_[i] = code_.data() + compiler.start_of(i);
  }

  [[nodiscard]] bool seal() const { return code_.make_executable(); }

  std::uint64_t call(std::uint32_t function, const Arguments& arguments, std::byte* memory) const override {
    using Entry = std::uint64_t (*)(const std::uint64_t*, std::byte*, const std::byte*);
    return reinterpret_cast<Entry>(code_.data())(arguments.data(), memory, entries_[function]);
  }

  [[nodiscard]] std::size_t bytes() const override { return code_.bytes().size(); }

 private:
  std::vector<const std::byte*> entries_;
  Mapping code_;
};

}  // namespace

std::unique_ptr<Code> compile(const Module& module, const RoutineSource& routine_of) {
  if (!host_is_x86_64) return nullptr;
  auto code = std::make_unique<MachineCode>(module, routine_of);
  if (!code->seal()) return nullptr;
  return code;
}

}  // namespace proofmill::wasm
