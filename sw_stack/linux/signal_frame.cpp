#include "sw_stack/linux/signal_frame.hpp"

#include <csignal>

#include "sw_stack/linux/linux_process.hpp"

namespace subutai::guest {
namespace {

/// Linux's `rt_sigframe`. Unwinders and Go's runtime read and change it, so its layout is fixed.
struct SignalFrame {
  SignalInfo info;
  // The `ucontext_t` begins here.
  std::uint64_t flags = 0;
  Address link = 0;
  SignalStack stack{};
  SignalSet blocked = 0;
  std::array<std::uint64_t, 16> unused{};
  std::array<std::uint64_t, 32> x{};  // With `pc` in the place of x0.
  std::array<std::uint64_t, 32> f{};
  std::uint32_t fcsr = 0;
  std::array<std::uint32_t, 67> reserved{};
};
static_assert(sizeof(SignalFrame) == 128 + 960);

}  // namespace

bool push_signal_frame(Task& task, const SignalInfo& info, const SignalAction& action,
                       SignalSet blocked) {
  riscv::Registers& registers = task.hart().registers;
  const SignalStack& other = task.signals.stack;
  const Address old_top = registers.x[riscv::abi::sp];
  const bool changes_stack =
      (action.flags & SA_ONSTACK) != 0 && other.bytes > 0 && !other.holds(old_top);
  const Address top = changes_stack ? other.begin + other.bytes : old_top;
  const Address address = (top - sizeof(SignalFrame)) / 16 * 16;
  if (other.holds(top) && address < other.begin) return false;
  if (!task.memory().allows(address, sizeof(SignalFrame), riscv::Use::Store)) return false;

  SignalFrame frame{.info = info,
                    .stack = other.seen_from(old_top),
                    .blocked = blocked,
                    .x = registers.x,
                    .f = registers.f,
                    .fcsr = registers.fcsr};
  frame.x[0] = registers.pc;
  task.memory().put(address, frame);

  registers.pc = action.handler & ~Address{1};
  registers.x[riscv::abi::ra] = task.process().loaded().vdso.signal_return;
  registers.x[riscv::abi::sp] = address;
  registers.x[riscv::abi::a0] = info.number;
  registers.x[riscv::abi::a1] = address;
  registers.x[riscv::abi::a2] = address + offsetof(SignalFrame, flags);
  return true;
}

SignalSet pop_signal_frame(Task& task) {
  riscv::Registers& registers = task.hart().registers;
  const auto frame = task.memory().get<SignalFrame>(registers.x[riscv::abi::sp]);
  registers = {
      .x = frame.x, .f = frame.f, .pc = frame.x[0] & ~Address{1}, .fcsr = frame.fcsr & 0xff};
  registers.x[0] = 0;
  return frame.blocked;
}

}  // namespace subutai::guest
