#include "systems/groth16/synthesis/wasm/instance.hpp"

#include <ucontext.h>

#include <algorithm>
#include <bit>
#include <csetjmp>
#include <csignal>
#include <limits>

namespace proofmill::wasm {
namespace {

constexpr std::size_t guard_bytes = std::size_t{1} << 20;
static_assert(guard_bytes > 4 * max_slots * sizeof(std::uint64_t));

/// A call in progress. An imported function may start another inside it.
struct Call {
  Instance* instance;
  sigjmp_buf trap_target;
};

Call* running = nullptr;
std::span<const std::byte> stack_guard;

bool lies_in(std::span<const std::byte> range, const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(range.data()) <
         range.size();
}

void on_fault(int signal, siginfo_t* fault, void* /*context*/) {
  // A signal that another process sent has no positive code.
  if (running != nullptr && fault->si_code > 0) {
    if (lies_in(running->instance->reserved(), fault->si_addr)) raise_trap(Trap::out_of_bounds);
    if (lies_in(stack_guard, fault->si_addr)) raise_trap(Trap::stack_overflow);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// The signal handler gets its own stack, since it also runs when the program's stack has overflowed.
void handle_faults_on(std::span<std::byte> memory) {
  const stack_t stack{memory.data(), memory.empty() ? SS_DISABLE : 0, memory.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  sigaction(SIGSEGV, &action, nullptr);
}

struct StackTask {
  const std::function<void()>* body;
  std::exception_ptr failure;
};

StackTask* stack_task = nullptr;

void run_stack_task() {
  try {
    (*stack_task->body)();
  } catch (...) {
    stack_task->failure = std::current_exception();
  }
}

template <class Unsigned>
Unsigned divide(Op op, Unsigned a, Unsigned b) {
  using Signed = std::make_signed_t<Unsigned>;
  const auto x = static_cast<Signed>(a);
  const auto y = static_cast<Signed>(b);
  if (b == 0) raise_trap(Trap::division);
  if (op == Op::div_u) return a / b;
  if (op == Op::rem_u) return a % b;
  if (op == Op::rem_s) return y == -1 ? 0 : static_cast<Unsigned>(x % y);
  if (y == -1 && x == std::numeric_limits<Signed>::min()) raise_trap(Trap::division);
  return static_cast<Unsigned>(x / y);
}

template <class Unsigned>
Unsigned compute(Op op, Unsigned a, Unsigned b) {
  const auto x = static_cast<std::make_signed_t<Unsigned>>(a);
  const auto y = static_cast<std::make_signed_t<Unsigned>>(b);
  const auto shift = static_cast<int>(b % std::numeric_limits<Unsigned>::digits);
  switch (op) {
    case Op::eq: return a == b;
    case Op::ne: return a != b;
    case Op::lt_s: return x < y;
    case Op::lt_u: return a < b;
    case Op::gt_s: return x > y;
    case Op::gt_u: return a > b;
    case Op::le_s: return x <= y;
    case Op::le_u: return a <= b;
    case Op::ge_s: return x >= y;
    case Op::ge_u: return a >= b;
    case Op::clz: return static_cast<Unsigned>(std::countl_zero(a));
    case Op::ctz: return static_cast<Unsigned>(std::countr_zero(a));
    case Op::popcnt: return static_cast<Unsigned>(std::popcount(a));
    case Op::add: return a + b;
    case Op::sub: return a - b;
    case Op::mul: return a * b;
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::shl: return a << shift;
    case Op::shr_s: return static_cast<Unsigned>(x >> shift);
    case Op::shr_u: return a >> shift;
    case Op::rotl: return std::rotl(a, shift);
    case Op::rotr: return std::rotr(a, shift);
    default: return divide(op, a, b);
  }
}

}  // namespace

// NOLINTBEGIN(modernize-avoid-setjmp-longjmp): an exception cannot pass through compiled code or a handler.
void raise_trap(Trap trap) { siglongjmp(running->trap_target, static_cast<int>(trap)); }

std::uint32_t Instance::call(std::uint32_t function, std::uint32_t a, std::uint32_t b, std::uint32_t c) {
  Call* const outer = running;
  Call call;
  call.instance = this;
  if (const int trap = sigsetjmp(call.trap_target, 0); trap != 0) {
    running = outer;
    if (outer != nullptr) raise_trap(static_cast<Trap>(trap));
    throw Trapped(static_cast<Trap>(trap));
  }
  running = &call;
  const std::uint64_t result = code_->call(function, {a, b, c}, memory().data());
  running = outer;
  return static_cast<std::uint32_t>(result);
}
// NOLINTEND(modernize-avoid-setjmp-longjmp)

void on_private_stack(const std::function<void()>& body) {
  constexpr std::size_t handler_bytes = 2 * page_bytes;
  const Mapping memory = Mapping::reserved(guard_bytes + stack_bytes + handler_bytes);
  if (!memory.allow(guard_bytes, stack_bytes + handler_bytes)) throw std::bad_alloc();
  stack_guard = memory.bytes().first(guard_bytes);
  handle_faults_on(memory.bytes().last(handler_bytes));

  StackTask task{&body};
  stack_task = &task;
  ucontext_t outside;
  ucontext_t inside;
  getcontext(&inside);
  inside.uc_stack = {memory.data() + guard_bytes, 0, stack_bytes};
  inside.uc_link = &outside;
  makecontext(&inside, run_stack_task, 0);
  swapcontext(&outside, &inside);
  stack_task = nullptr;

  handle_faults_on({});
  if (task.failure) std::rethrow_exception(task.failure);
}

std::uint64_t evaluate(Op op, bool wide, std::uint64_t a, std::uint64_t b) {
  const auto low_a = static_cast<std::uint32_t>(a);
  const auto low_b = static_cast<std::uint32_t>(b);
  switch (op) {
    case Op::look_up: return running->instance->look_up(low_a, low_b);
    case Op::memory_size: return running->instance->memory().size() / page_bytes;
    case Op::memory_grow: return running->instance->memory_grow(low_a);
    case Op::unreachable: raise_trap(Trap::unreachable);
    default: return wide ? compute(op, a, b) : compute(op, low_a, low_b);
  }
}

Instance::Instance(const Module& module, const Code& code, LinearMemory& memory, std::uint64_t limit_bytes)
    : module_(&module), code_(&code), limit_bytes_(limit_bytes), memory_(&memory) {
  memory.open(module.initial_bytes);
  for (const DataSegment& segment : module.data)
    std::ranges::copy(segment.bytes, memory.bytes().data() + segment.address);
}

std::uint32_t Instance::memory_grow(std::uint32_t pages) {
  const std::uint64_t size = memory().size();
  const std::uint64_t added = pages * page_bytes;
  if (size + added > limit_bytes_) raise_trap(Trap::memory_limit);
  if (size + added > module_->most_bytes) return ~std::uint32_t{0};
  if (!memory_->grow(added)) raise_trap(Trap::memory_refused);
  return static_cast<std::uint32_t>(size / page_bytes);
}

std::uint32_t Instance::look_up(std::uint32_t index, std::uint32_t type) const {
  const std::uint32_t function = index < module_->table.size() ? module_->table[index] : no_function;
  if (function == no_function || module_->signature(function) != module_->types[type]) {
    raise_trap(Trap::bad_call);
  }
  return function;
}

}  // namespace proofmill::wasm
