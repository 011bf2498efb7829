#include <cfenv>
#include <cmath>

#include "models/riscv/exact_float.hpp"
#include "sim/random.hpp"
#include "tests/riscv/bare_chip.hpp"

namespace subutai::riscv {
namespace {

using namespace assembly;

using BitsAndFlags = std::pair<std::uint64_t, std::uint32_t>;

BitsAndFlags outcome(double value, std::uint32_t flags) {
  return {Ieee<double>::of(value).bits, flags};
}

BitsAndFlags execute(Word instruction, Rounding mode, double a, double b, double c = 0) {
  BareChip chip;
  chip.space.load({instruction, ecall});
  Registers& registers = chip.start().hart.registers;
  registers.f = {0, Ieee<double>::of(a).bits, Ieee<double>::of(b).bits, Ieee<double>::of(c).bits};
  registers.fcsr = static_cast<std::uint32_t>(mode) << 5;
  chip.wheel.run();
  return {registers.f[0], registers.fcsr & 31};
}

TEST(HartFloat, ATieGoesWhereTheModeSays) {
  const double half_step = 0x1p-53, next = 1 + 0x1p-52;
  EXPECT_EQ(execute(fadd, Rounding::NearestEven, 1, half_step), outcome(1, flag::inexact));
  EXPECT_EQ(execute(fadd, Rounding::NearestAway, 1, half_step), outcome(next, flag::inexact));
  EXPECT_EQ(execute(fadd, Rounding::Up, 1, half_step), outcome(next, flag::inexact));
  EXPECT_EQ(execute(fadd, Rounding::Down, -1, -half_step), outcome(-next, flag::inexact));
  EXPECT_EQ(execute(fadd, Rounding::TowardZero, -1, -half_step), outcome(-1, flag::inexact));
}

TEST(HartFloat, AResultIsTinyOnlyIfItStillIsAfterRounding) {
  // (1 + 2^-52)(1 - 2^-52) = 1 - 2^-104 rounds to 1 in 53 bits, and 1 - 2^-53 stays as it is.
  EXPECT_EQ(execute(fmul, Rounding::NearestEven, 0x1.0000000000001p-1022, 1 - 0x1p-52),
            outcome(0x1p-1022, flag::inexact));
  EXPECT_EQ(execute(fmul, Rounding::NearestEven, 0x1p-1022, 1 - 0x1p-53),
            outcome(0x1p-1022, flag::inexact | flag::underflow));
  EXPECT_EQ(execute(fmul, Rounding::NearestEven, 0x1p-1022, 0.5), outcome(0x1p-1023, 0));
}

TEST(HartFloat, InfinityTimesZeroIsInvalidEvenBeforeAQuietNan) {
  EXPECT_EQ(execute(fmadd, Rounding::NearestEven, HUGE_VAL, 0, -std::nan("5")),
            BitsAndFlags(0x7ff8'0000'0000'0000, flag::invalid));
}

TEST(HartFloat, ModeAndFlagsBelongToOneThreadAndNeverReachTheSimulator) {
  BareChip chip(2, {.quantum_cycles = 10});
  chip.space.load({fdiv, addi(t0, t0, -1), bne(t0, zero, -2), ecall});
  auto &upward = chip.start(0), &exact = chip.start(1);
  upward[t0] = exact[t0] = 1000;
  upward.hart.registers.f = {0, Ieee<double>::of(1).bits, Ieee<double>::of(3).bits};
  upward.hart.registers.fcsr = static_cast<std::uint32_t>(Rounding::Up) << 5;
  exact.hart.registers.f = {0, Ieee<double>::of(1).bits, Ieee<double>::of(2).bits};

  struct Pages : PageTable {
    std::optional<Page> translate(Address page, Use use) override {
      const volatile double one = 1;
      thirds.push_back(one / 3);
      return space->translate(page, use);
    }
    BareSpace* space = nullptr;
    std::vector<double> thirds;
  } pages;
  pages.space = &chip.second_space;
  chip.wheel.run();
  EXPECT_EQ(upward.hart.registers.f[0], 0x3fd5'5555'5555'5556);
  EXPECT_EQ(upward.hart.registers.fcsr & 31, flag::inexact);
  EXPECT_EQ(exact.hart.registers.fcsr, 0);

  // A page table is called in the midst of the program's arithmetic.
  chip.second_space.load({fdiv, ld(t0, a0), ecall});
  Mmu mmu(pages, chip.params);
  BareChip::Job job(mmu, chip.cores[0]);
  job.hart.registers.f = exact.hart.registers.f;
  job.hart.registers.fcsr = static_cast<std::uint32_t>(Rounding::Up) << 5;
  job.start();
  chip.wheel.run();
  EXPECT_THAT(pages.thirds, testing::ElementsAre(0x1.5555555555555p-2, 0x1.5555555555555p-2));
  EXPECT_EQ(job.hart.registers.fcsr & 31, 0);
}

/// Finite and not zero. Few bits of the fraction are set or clear, which makes ties and carries.
template <class F>
F awkward_number(Random& random) {
  using Bits = typename Ieee<F>::Bits;
  auto bits = static_cast<Bits>(random.next() << random.below(64));
  if (random.chance(0.5)) bits = ~bits;
  const Bits exponents = Ieee<F>::infinity / Ieee<F>::least_normal;
  const auto exponent = static_cast<Bits>(random.chance(0.5) ? random.below(exponents)
                                                             : exponents / 2 + random.below(4));
  const Ieee<F> number{(bits & ~Ieee<F>::infinity) | exponent * Ieee<F>::least_normal};
  return number.is_zero() ? 1 : number.value();
}

template <class F>
void expect_same_as_host(Rounding mode, Random& random) {
  const volatile F a = awkward_number<F>(random), b = awkward_number<F>(random),
                   c = awkward_number<F>(random);
  const auto exact = [](F value) { return Exact::of(Ieee<F>::of(value)); };
  const auto check = [&](const Exact& result, const auto& on_host) {
    std::feclearexcept(FE_INEXACT);
    const volatile F expected = on_host();
    const bool is_inexact = std::fetestexcept(FE_INEXACT) != 0;
    std::uint32_t flags = 0;
    if (result.significand == 0) return;
    ASSERT_EQ(round_to<F>(result, mode, flags).bits, Ieee<F>::of(expected).bits);
    ASSERT_EQ((flags & flag::inexact) != 0, is_inexact);
  };
  check(exact(a) + exact(b), [&] { return a + b; });
  check(exact(a) * exact(b), [&] { return a * b; });
  check(exact(a) / exact(b), [&] { return a / b; });
  check(exact(a) * exact(b) + exact(c), [&] { return std::fma(a, b, c); });
  check(square_root(exact(std::abs(a))), [&] { return std::sqrt(std::abs(a)); });
}

TEST(ExactFloat, AgreesWithTheHostInTheFourModesThatItHas) {
  Random random(1);
  const std::array host_modes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  for (std::size_t mode = 0; mode < host_modes.size(); ++mode) {
    std::fesetround(host_modes[mode]);
    for (int sample = 0; sample < 10'000 && !HasFailure(); ++sample) {
      expect_same_as_host<float>(static_cast<Rounding>(mode), random);
      expect_same_as_host<double>(static_cast<Rounding>(mode), random);
    }
  }
  std::fesetround(FE_TONEAREST);
}

}  // namespace
}  // namespace subutai::riscv
