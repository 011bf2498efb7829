#include "models/riscv/decoder.hpp"
#include "sim/random.hpp"
#include "tests/riscv/bare_chip.hpp"

namespace subutai::riscv {
namespace {

using namespace assembly;

/// With timing and without.
class OneHart : public testing::TestWithParam<bool> {
 protected:
  OneHart() { chip_.space.mmu.set_timed(GetParam()); }

  BareChip::Job& run_with(const Code& code, Address address, std::uint64_t value = 0) {
    chip_.space.load(code);
    auto& job = chip_.start();
    job[a0] = address;
    job[a1] = value;
    chip_.wheel.run();
    return job;
  }
  static auto traps(Cause cause, std::uint64_t value) {
    return testing::Optional(testing::FieldsAre(cause, value));
  }

  BareChip chip_;
};
INSTANTIATE_TEST_SUITE_P(Timed, OneHart, testing::Bool());

TEST_P(OneHart, AnAccessMayCrossALineOrAPage) {
  for (const Address address : {data_page + 3, data_page + 61, data_page + page_bytes - 1}) {
    auto& job = run_with({sd(a1, a0), ld(t0, a0), ecall}, address, 0x0102030405060708);
    EXPECT_EQ(chip_.space.read(address), 0x0102030405060708);
    EXPECT_EQ(job[t0], 0x0102030405060708);
  }
}

TEST_P(OneHart, AStoreThatFaultsInItsSecondPageWritesNothing) {
  chip_.space.writable[data_page + page_bytes] = false;
  const Address address = data_page + page_bytes - 4;
  const auto& job = run_with({ld(t0, a0), sd(a1, a0)}, address, ~0ULL);
  EXPECT_THAT(job.trap, traps(Cause::StoreFault, data_page + page_bytes));
  EXPECT_EQ(job.hart.registers.pc, code_page + 4);
  EXPECT_EQ(job.hart.stats().instructions, 1);
  EXPECT_EQ(chip_.space.read(address), 0);
}

TEST_P(OneHart, ATrapNamesItsAddressOrInstruction) {
  EXPECT_THAT(run_with({ld(t0, a0)}, 0).trap, traps(Cause::LoadFault, 0));
  EXPECT_THAT(run_with({ld(t0, a0)}, ~0ULL).trap, traps(Cause::LoadFault, ~0ULL));
  EXPECT_THAT(run_with({jr(a0)}, data_page).trap, traps(Cause::FetchFault, data_page));
  EXPECT_THAT(run_with({lr(t0, a0)}, data_page + 4).trap,
              traps(Cause::MisalignedAtomic, data_page + 4));
  EXPECT_THAT(run_with({csrr(t0, 0x300)}, 0).trap, traps(Cause::IllegalInstruction, 0x300022f3));
}

TEST_P(OneHart, ALineThatWasWritableFaultsOnceItsPageIsProtected) {
  EXPECT_EQ(run_with({sd(a1, a0), ecall}, data_page).trap->cause, Cause::SystemCall);
  chip_.space.writable[data_page] = false;
  chip_.space.mmu.remapped(data_page, data_page + page_bytes);
  EXPECT_THAT(chip_.run().trap, traps(Cause::StoreFault, data_page));
}

TEST_P(OneHart, NewCodeRunsAfterAFence) {
  const std::uint64_t new_code = std::uint64_t{ecall} << 32 | addi(t0, zero, 2);
  auto& job = run_with({sd(a1, a0), fence_i, addi(t0, zero, 1), ecall}, code_page + 8, new_code);
  EXPECT_EQ(job[t0], 2);
}

TEST_P(OneHart, AHookTrapsBeforeItsInstructionAndIsPassedOnce) {
  const Code code{addi(t0, t0, 1), addi(t1, t1, 1), beq(zero, zero, -2)};
  chip_.space.mmu.add_hook(code_page + 4, 0xfffffff0);
  auto& job = run_with(code, 0);
  for (std::uint64_t round = 0; round < 3; ++round) {
    EXPECT_THAT(job.trap, traps(Cause::Hook, 0xfffffff0));
    EXPECT_EQ(job[t0], round + 1);
    EXPECT_EQ(job[t1], round);
    job.hart.pass_hook();
    job.start();
    chip_.wheel.run();
  }
}

TEST_P(OneHart, TwoAddressSpacesOnOneCoreSeeTheirOwnData) {
  chip_.second_space.mmu.set_timed(GetParam());
  chip_.second_space.load({ld(t0, a0), ecall});
  chip_.second_space.write(data_page, 2);
  chip_.space.write(data_page, 1);
  EXPECT_EQ(chip_.run({ld(t0, a0), ecall})[t0], 1);
  auto& second = chip_.start(0, code_page, &chip_.second_space);
  chip_.wheel.run();
  EXPECT_EQ(second[t0], 2);
  EXPECT_EQ(chip_.run()[t0], 1);
}

TEST_P(OneHart, AReservationDoesNotOutliveARun) {
  auto& job = run_with({lr(t0, a0), ecall, sc(t1, a1, a0), ecall}, data_page, 7);
  job.start();
  chip_.wheel.run();
  EXPECT_EQ(job[t1], 1);
  EXPECT_EQ(chip_.space.read(data_page), 0);
}

TEST_P(OneHart, RandomBytesRunUntilATrap) {
  Random random(1);
  Code code(page_bytes / sizeof(Word));
  std::uint64_t instructions = 0;
  for (int run = 0; run < 2000; ++run) {
    if (run % 100 == 0) {
      for (Word& word : code) word = static_cast<Word>(random.next());
      chip_.space.load(code);
    }
    auto& job = chip_.start(0, code_page + random.below(page_bytes));
    for (auto& value : job.hart.registers.x) value = data_page + random.below(3 * page_bytes);
    for (auto& value : job.hart.registers.f) value = random.next();
    job.hart.registers.fcsr = static_cast<std::uint32_t>(random.below(256));
    job.core.set_timer(chip_.wheel.now() + 5000);
    chip_.wheel.run();
    ASSERT_TRUE(job.trap);
    ASSERT_EQ(job[zero], 0);
    instructions += job.hart.stats().instructions;
  }
  EXPECT_GT(instructions, 1000);
}

TEST(Remapping, AHartThatWaitsForAMissDoesNotUseThePageOnceItIsGone) {
  BareChip chip;
  chip.run(Code{ecall});
  chip.space.load({sd(a0, a0), ecall});
  const auto& job = chip.start();
  chip.run_for(20);
  chip.space.writable.erase(data_page);
  chip.space.mmu.remapped(code_page, data_page + page_bytes);
  chip.wheel.run();
  EXPECT_EQ(job.trap->cause, Cause::StoreFault);
  EXPECT_EQ(chip.space.read(data_page), 0);
}

// The pairs are GNU as's.
TEST(Decoder, ACompressedInstructionIsItsLongForm) {
  EXPECT_EQ(expand(0x7139), addi(2, 2, -64));
  EXPECT_EQ(expand(0x6522), ld(a0, 2, 8));
  EXPECT_EQ(expand(0xfd75), bne(a0, zero, -1));
  EXPECT_EQ(expand(0x8082), jr(1));
}

TEST(Decoder, EveryCompressedInstructionIsLegalButForTheReservedOnes) {
  const Encoding* illegal = decode(0, 0).encoding;
  int reserved = 0;
  for (std::uint32_t bits = 0; bits < 0x10000; ++bits) {
    if (is_compressed(bits) && decode(bits, 0).encoding == illegal) ++reserved;
  }
  // From the specification's table: c.addi4spn, quadrant 0's free row, c.addiw, c.lui with
  // c.addi16sp, two free operations, c.lwsp, c.ldsp and c.jr.
  EXPECT_EQ(reserved, 8 + 2048 + 64 + 32 + 128 + 64 + 64 + 1);
}

}  // namespace
}  // namespace subutai::riscv
