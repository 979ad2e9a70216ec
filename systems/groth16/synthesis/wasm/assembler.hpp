#pragma once

// The few forms of x86-64 instruction that the compiler writes.

#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <vector>

namespace proofmill::wasm::x86 {

enum Register : std::uint8_t { rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15 };

/// An opcode, with 0x0f in its upper byte if it has that escape.
using Opcode = std::uint16_t;

// clang-format off
inline constexpr Opcode mov_to = 0x89, mov_from = 0x8b, lea = 0x8d, test = 0x85, movzx_byte = 0x0fb6,
                        add_from = 0x03, or_from = 0x0b, and_from = 0x23, sub_from = 0x2b, xor_from = 0x33,
                        cmp_from = 0x3b, imul = 0x0faf, imul_constant = 0x69, divide = 0xf7, shift_by_cl = 0xd3,
                        call_near = 0xe8, jmp_near = 0xe9, indirect = 0xff, prefetch = 0x0f18,
                        jo = 0x0f80, jae = 0x0f83, jz = 0x0f84, jnz = 0x0f85, ja = 0x0f87, js = 0x0f88,
                        sete = 0x0f94, setne = 0x0f95, setl = 0x0f9c, setge = 0x0f9d, setle = 0x0f9e,
                        setg = 0x0f9f, setb = 0x0f92, setae = 0x0f93, setbe = 0x0f96, seta = 0x0f97;
inline constexpr int add_digit = 0, or_digit = 1, and_digit = 4, sub_digit = 5, xor_digit = 6, cmp_digit = 7,
                     call_digit = 2, jmp_digit = 4, shl_digit = 4, shr_digit = 5, div_digit = 6,
                     all_caches_digit = 1;
// clang-format on

/// The address base + index + displacement. As in the encoding, an index of rsp is none.
struct Address {
  Register base;
  std::int32_t displacement = 0;
  Register index = rsp;
};

/// Whether the value, read as signed, fits an i32.
[[nodiscard]] constexpr bool fits_32_bits(std::uint64_t value) { return (value + 0x8000'0000) >> 32 == 0; }

/// Appends instructions to a buffer. A `reg` parameter is a register, or the digit that extends the opcode.
class Assembler {
 public:
  [[nodiscard]] const std::vector<std::uint8_t>& bytes() const { return bytes_; }
  [[nodiscard]] std::size_t here() const { return bytes_.size(); }

  void raw(std::initializer_list<int> bytes) {
    for (const int byte : bytes) bytes_.push_back(static_cast<std::uint8_t>(byte));
  }

  void immediate(std::uint64_t value, unsigned bytes) {
    for (unsigned i = 0; i < bytes; ++i) bytes_.push_back(static_cast<std::uint8_t>(value >> (8 * i)));
  }

  void on(Opcode opcode, bool wide, int reg, Register other) {
    start(opcode, wide, reg, rax, other);
    raw({0xc0 | (reg & 7) << 3 | (other & 7)});
  }

  void on(Opcode opcode, bool wide, int reg, const Address& address) {
    start(opcode, wide, reg, address.index, address.base);
    const bool is_near = address.displacement >= -128 && address.displacement < 128;
    const int mode = (is_near ? 0x40 : 0x80) | (reg & 7) << 3;
    if (address.index == rsp && (address.base & 7) != rsp) {
      raw({mode | (address.base & 7)});
    } else {
      raw({mode | rsp, (address.index & 7) << 3 | (address.base & 7)});
    }
    immediate(static_cast<std::uint64_t>(address.displacement), is_near ? 1 : 4);
  }

  /// One of add, or, and, sub, xor and cmp, by its digit, with a constant that fits 32 bits.
  void on_constant(int digit, bool wide, Register target, std::uint64_t value) {
    const bool is_small = static_cast<std::int32_t>(value) >= -128 && static_cast<std::int32_t>(value) < 128;
    on(is_small ? 0x83 : 0x81, wide, digit, target);
    immediate(value, is_small ? 1 : 4);
  }

  void set(Register target, std::uint64_t value) {
    const bool wide = value >> 32 != 0;
    start(static_cast<Opcode>(0xb8 + (target & 7)), wide, 0, rax, target);
    immediate(value, wide ? 8 : 4);
  }

  /// Sets eax to 0 or 1 by a SETcc.
  void set_eax_if(Opcode condition) {
    on(condition, false, 0, rax);
    on(movzx_byte, false, rax, rax);
  }

  /// A call or a jump. Returns what `set_destination` needs to give it a destination.
  std::size_t branch(Opcode opcode) {
    start(opcode, false, 0, rax, rax);
    immediate(0, 4);
    return here();
  }

  void set_destination(std::size_t branch, std::size_t destination) {
    const auto distance = static_cast<std::uint32_t>(destination - branch);
    std::memcpy(&bytes_[branch - sizeof distance], &distance, sizeof distance);
  }

  void align() { bytes_.resize((here() + 15) / 16 * 16, 0xcc); }

 private:
  void start(Opcode opcode, bool wide, int reg, Register index, Register base) {
    const int extension = (wide ? 8 : 0) | (reg >> 3) << 2 | (index >> 3) << 1 | base >> 3;
    if (extension != 0) raw({0x40 | extension});
    if (opcode > 0xff) raw({opcode >> 8});
    raw({opcode & 0xff});
  }

  std::vector<std::uint8_t> bytes_;
};

}  // namespace proofmill::wasm::x86
