#include "tests/riscv/bare_chip.hpp"

namespace subutai::riscv {
namespace {

using namespace assembly;

constexpr Address writer_pc = code_page + 256;

/// Adds one to the word at a0, 50 times.
Code count_with(Code increment) {
  const int length = static_cast<int>(increment.size());
  increment.insert(increment.begin(), {addi(t2, zero, 50), addi(a1, zero, 1)});
  increment.insert(increment.end(), {addi(t2, t2, -1), bne(t2, zero, -length - 1), ecall});
  return increment;
}

TEST(HitTable, AStoreMissesAgainOnceAnotherCoreHasReadTheLine) {
  BareChip chip(2);
  chip.space.load({sd(a0, a0), ecall, ld(t0, a0), ecall});
  const auto misses = [&](std::size_t core, Address pc) {
    return chip.run(core, pc).hart.stats().data_misses;
  };
  const Address store = code_page, load = code_page + 8;
  EXPECT_EQ(misses(0, store), 1);
  EXPECT_EQ(misses(0, store), 0);
  EXPECT_EQ(misses(1, load), 1);
  EXPECT_EQ(misses(0, load), 0);
  EXPECT_EQ(misses(0, store), 1);
  EXPECT_EQ(misses(1, load), 1);
}

TEST(HitTable, AHartLeavesTheWordsThatALineCarriesAlone) {
  BareChip chip(2);
  models::Probe library(*chip.memory.l1d[1], chip.wheel);
  library.store(data_page, 42);
  chip.run({sd(a0, a0), amoadd(t0, a0, a0), ecall});
  EXPECT_EQ(library.load(data_page), 42);
  EXPECT_EQ(chip.space.read(data_page), 2 * data_page);
}

TEST(HitTable, FalseSharingCostsMissesThoughTheQuantumIsLong) {
  const auto misses = [](Cycles quantum) {
    BareChip chip(2, {.quantum_cycles = quantum});
    chip.space.load({sd(t0, a0), addi(t0, t0, -1), bne(t0, zero, -2), ecall});
    auto &first = chip.start(0), &second = chip.start(1);
    first[t0] = second[t0] = 20'000;
    second[a0] += 8;
    chip.wheel.run();
    return first.hart.stats().data_misses;
  };
  EXPECT_GT(misses(1000), misses(1) / 2);
}

TEST(Reservation, HoldsADemandOffForItsTimeAndNoLonger) {
  const auto wait = [](Cycles reservation_cycles) {
    BareChip chip(2, {.reservation_cycles = reservation_cycles});
    chip.run({lr(t0, a0), beq(zero, zero, 1), ecall});
    chip.space.load({lr(t0, a0), beq(zero, zero, 0)});
    chip.start();
    chip.run_for(0);
    models::Probe reader(*chip.memory.l1d[1], chip.wheel);
    reader.load(data_page);
    return reader.miss_cycles;
  };
  EXPECT_EQ(wait(1), BareChip::trip + 10 + BareChip::trip + 1 + BareChip::trip);
  EXPECT_EQ(wait(200), 200 + 1 + BareChip::trip);
}

TEST(Reservation, IsLostWithItsLineAndNotOtherwise) {
  for (const bool is_disturbed : {false, true}) {
    BareChip chip(2);
    chip.space.load({lr(t0, a0), ld(t1, a0, 64), ld(t1, a0, 128), sc(t2, a0, a0), ecall});
    auto& job = chip.start();
    chip.run_for(350);
    models::Probe writer(*chip.memory.l1d[1], chip.wheel);
    writer.store(is_disturbed ? data_page : data_page + 1024, 0);
    EXPECT_EQ(job[t2], is_disturbed ? 1 : 0);
  }
}

/// With timing and without.
class ManyHarts : public testing::TestWithParam<bool> {
 protected:
  /// Lets core 0 run `spinner` until core 1 has stored to the word at a0, a long time later.
  static BareChip::Job& spin_until_store(BareChip& chip, const Code& spinner) {
    chip.space.mmu.set_timed(GetParam());
    chip.space.load(spinner);
    chip.space.load({sd(a0, a0), ecall}, writer_pc);
    auto& job = chip.start();
    chip.run_for(1'000'000);
    EXPECT_TRUE(job.hart.is_spinning());
    chip.run(1, writer_pc);
    return job;
  }
};
INSTANTIATE_TEST_SUITE_P(Timed, ManyHarts, testing::Bool());

TEST_P(ManyHarts, SixtyFourCountExactlyWithAmosAndWithReservations) {
  const Code reserving{lr(t0, a0), addi(t0, t0, 1), sc(t1, t0, a0), bne(t1, zero, -3)};
  for (const Code& increment : {Code{amoadd(zero, a1, a0)}, reserving}) {
    for (const Cycles quantum : {1, 1000}) {
      BareChip chip(64, {.quantum_cycles = quantum, .reservation_cycles = quantum / 16});
      chip.space.mmu.set_timed(GetParam());
      chip.space.load(count_with(increment));
      for (std::size_t core = 0; core < 64; ++core) chip.start(core);
      chip.wheel.run(10'000'000);
      EXPECT_EQ(chip.space.read(data_page), 64 * 50);
    }
  }
}

TEST_P(ManyHarts, ASpinSleepsUntilTheStoreAndIsChargedItsRounds) {
  BareChip chip(2);
  auto& job = spin_until_store(chip, {addi(t1, t1, 1), ld(t0, a0), beq(t0, zero, -2), ecall});
  ASSERT_TRUE(job.trap);
  const HartStats stats = job.hart.stats();
  EXPECT_EQ(stats.instructions, 3 * job[t1] + 1);
  EXPECT_EQ(stats.instructions + stats.stall_cycles, job.cycles);
  EXPECT_NEAR(static_cast<double>(job.cycles), 1'000'150, 150);
  EXPECT_GT(stats.spin_cycles, 999'000);
  EXPECT_LT(chip.wheel.events_fired(), 200);
  const models::L1Stats& l1 = chip.memory.l1d[0]->stats();
  EXPECT_EQ(l1.hits + l1.misses, GetParam() ? job[t1] : 0);
}

TEST_P(ManyHarts, ASpinMayWatchSeveralLinesAndLeaveInTheMiddle) {
  BareChip chip(2);
  const Code spinner{ld(t0, a0), beq(t0, zero, 2), ecall, ld(t1, a0, 64), beq(t1, zero, -4)};
  EXPECT_EQ(spin_until_store(chip, spinner).hart.registers.pc, code_page + 12);
}

TEST_P(ManyHarts, ACountedSpinEndsAfterItsCountWithoutRunningItsRounds) {
  const Code up{ld(t0, a0), bne(t0, zero, 3), addi(t1, t1, 1), bne(t1, a1, -3), ecall};
  const Code down{ld(t0, a0), bne(t0, zero, 3), addiw(a1, a1, -1), blt(zero, a1, -3), ecall};
  for (const Code& spinner : {up, down}) {
    BareChip chip;
    chip.space.mmu.set_timed(GetParam());
    chip.space.load(spinner);
    auto& job = chip.start();
    job[a1] = 300'000;
    chip.run_for(10'000);
    EXPECT_FALSE(job.hart.is_spinning());
    chip.wheel.run();
    EXPECT_EQ(job[t1], job[a1]);
    EXPECT_EQ(job.hart.stats().instructions, 4 * 300'000 + 1);
    EXPECT_EQ(job.cycles - job.hart.stats().stall_cycles, 4 * 300'000 + 1);
    EXPECT_LT(chip.wheel.events_fired(), 100);
  }
}

TEST_P(ManyHarts, ASpinEndsForTheKernelsWriteAndGivesWayToAnotherThread) {
  BareChip chip;
  chip.space.mmu.set_timed(GetParam());
  auto& job = chip.run({ld(t0, a0), beq(t0, zero, -1), ecall});
  chip.cores[0].end_spin();
  chip.wheel.run();
  EXPECT_EQ(job.trap->cause, Cause::Interrupt);
  EXPECT_TRUE(job.hart.is_spinning());

  job.start();
  chip.wheel.run();
  chip.space.write(data_page, 1);
  EXPECT_FALSE(job.hart.is_spinning());
  chip.space.mmu.written(data_page, data_page + 8);
  chip.wheel.run();
  EXPECT_EQ(job.trap->cause, Cause::SystemCall);
}

TEST_P(ManyHarts, ASpinSeesWhatTheKernelWritesAfterTouchingTheLine) {
  BareChip chip(2);
  chip.space.mmu.set_timed(GetParam());
  const auto& job = chip.run({ld(t0, a0), beq(t0, zero, -1), ecall});
  Hart other(chip.space.mmu);
  Fiber kernel([&] {
    other.touch(chip.cores[1], chip.space.physical(data_page), Use::Store);
    chip.space.write(data_page, 1);
  });
  chip.cores[1].boot(kernel);
  chip.wheel.run();
  EXPECT_TRUE(job.trap);
}

TEST_P(ManyHarts, ASpinSeesAStoreAfterTimingHasChanged) {
  BareChip chip(2);
  chip.space.mmu.set_timed(GetParam());
  chip.space.load({sd(a0, a0), ecall}, writer_pc);
  const auto& job = chip.run({ld(t0, a0), beq(t0, zero, -1), ecall});
  chip.space.mmu.set_timed(!GetParam());
  chip.wheel.run();
  chip.run(1, writer_pc);
  EXPECT_TRUE(job.trap);
}

}  // namespace
}  // namespace subutai::riscv
