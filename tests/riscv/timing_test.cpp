#include "tests/riscv/bare_chip.hpp"

namespace subutai::riscv {
namespace {

using namespace assembly;

/// Four messages, the memory's 100 cycles, and two passes of the bank with 2 cycles between.
constexpr Cycles from_memory = 4 * BareChip::trip + 10 + 100 + 2 + 10;

/// 100 rounds of `body` and two more instructions, between two others.
Code hundred_rounds(Code body) {
  const int length = static_cast<int>(body.size());
  body.insert(body.begin(), addi(t0, zero, 100));
  body.insert(body.end(), {addi(t0, t0, -1), bne(t0, zero, -length - 1), ecall});
  return body;
}

Cycles warm_cycles(BareChip& chip, const Code& code) {
  chip.run(code);
  return chip.run().cycles;
}

TEST(HartTiming, AnInstructionTakesOneCycleAndAMissWhatTheMemorySystemTakes) {
  BareChip chip;
  const auto& job = chip.run({ld(t0, a0), ld(t0, a0, 8), sd(t0, a0), ld(t0, a0, 64), ecall});
  EXPECT_EQ(job.cycles, 5 + 3 * from_memory);
  EXPECT_EQ(job.hart.stats().instructions, 5);
  EXPECT_EQ(job.hart.stats().data_misses, 2);
  EXPECT_EQ(job.hart.stats().stall_cycles, 3 * from_memory);
  EXPECT_EQ(chip.memory.l1d[0]->stats().hits, 2);
  EXPECT_EQ(chip.memory.l1d[0]->stats().misses, 2);
}

TEST(HartTiming, EachKindOfInstructionTakesItsSettingWhateverTheQuantum) {
  for (const Cycles quantum : {1, 7, 1000}) {
    BareChip chip(1, {3, 20, 4, 15, 2, 9, quantum});
    const Code code =
        hundred_rounds({mul(t1, t1, t1), divu(t1, t1, t1), fadd, fdiv, amoadd(t1, t1, a0)});
    EXPECT_EQ(warm_cycles(chip, code), 2 + 100 * (3 + 20 + 4 + 15 + 9 + 1) + 99 * 2 + 1) << quantum;
  }
}

TEST(HartTiming, FetchingAddsToEveryInstruction) {
  BareChip chip(1, {.fetch_cycles = 1, .split_fetch_cycles = 50});
  EXPECT_EQ(warm_cycles(chip, hundred_rounds({addi(t1, t1, 1)})), 302 * 2);
}

TEST(HartTiming, ASlowTileStretchesInstructionsButNotTheCachesTime) {
  BareChip chip(1, {.slow_tiles = {TileId{0}}, .slow_factor = 3},
                {.l1d = {32, 4, 4}, .controller_tiles = {TileId{0}}});
  EXPECT_EQ(warm_cycles(chip, hundred_rounds({sd(t1, a0)})), 302 * 3 + 100 * (4 - 1));
}

TEST(HartTiming, WithoutTimingEveryInstructionTakesOneCycleAndNoCacheIsUsed) {
  BareChip chip(1, {.divide_cycles = 20, .taken_branch_cycles = 3, .slow_tiles = {TileId{0}}});
  chip.space.mmu.set_timed(false);
  EXPECT_EQ(chip.run(hundred_rounds({divu(t1, t1, t1), sd(t1, a0), amoadd(t1, t1, a0)})).cycles,
            502);
  EXPECT_EQ(chip.network.packets(), 0);
}

TEST(HartTiming, TheInstructionCacheIsUsedOnEnteringALineWhateverTheQuantum) {
  for (const Cycles quantum : {1, 1000}) {
    BareChip chip(1, {.quantum_cycles = quantum});
    chip.run(hundred_rounds(Code(20, nop)));
    EXPECT_EQ(chip.memory.l1i[0]->stats().misses, 2);
    EXPECT_EQ(chip.memory.l1i[0]->stats().hits, 2 * 99);
  }
}

TEST(HartTiming, CheapHitsCountForReplacement) {
  // 1 KiB in two ways, so lines 512 bytes apart share a set.
  BareChip chip(1, {}, {.l1d = {1, 2, 1}, .controller_tiles = {TileId{0}}});
  chip.run({ld(t0, a0), ld(t0, a0, 512), ld(t0, a0), ld(t0, a0, 1024), ecall});
  EXPECT_EQ(chip.memory.l1d[0]->state_of(data_page), models::L1Cache::State::Exclusive);
  EXPECT_EQ(chip.memory.l1d[0]->state_of(data_page + 512), models::L1Cache::State::Invalid);
  EXPECT_EQ(chip.run({ld(t0, a0, 512), ecall}).hart.stats().data_misses, 1);
}

TEST(HartTiming, HitsCostOneEventForEachQuantum) {
  BareChip chip(1, {.quantum_cycles = 100});
  chip.run(hundred_rounds({ld(t1, a0), sd(t1, a0), nop}));
  const std::uint64_t before = chip.wheel.events_fired();
  chip.run();
  EXPECT_LE(chip.wheel.events_fired() - before, 502 / 100 + 2);
}

TEST(HartTiming, TheCountersShowTheChipsClockAndTheInstructionsSoFar) {
  BareChip chip;
  auto& job = chip.run({nop, csrr(t0, 0xc00), csrr(t1, 0xc01), csrr(t2, 0xc02), ecall});
  EXPECT_EQ(job[t0], from_memory + 1);
  EXPECT_EQ(job[t1], from_memory + 2);
  EXPECT_EQ(job[t2], 3);
}

TEST(HartTiming, ATimerEndsTheRunAtTheNextTakenBranch) {
  BareChip chip;
  chip.space.load({sd(t0, a0), nop, beq(zero, zero, -2)});
  chip.cores[0].set_timer(2500);
  const auto& job = chip.run();
  EXPECT_EQ(job.trap->cause, Cause::Interrupt);
  EXPECT_THAT(job.cycles, testing::AllOf(testing::Ge(2500), testing::Le(2503)));
}

TEST(HartTiming, StopEndsTheRunWithinAQuantumEvenInALoopOfReservations) {
  for (const bool timed : {true, false}) {
    for (const Word access : {sd(t0, a0), lr(t0, a0)}) {
      BareChip chip;
      chip.space.mmu.set_timed(timed);
      chip.space.load({access, beq(zero, zero, -1)});
      auto& job = chip.start();
      chip.run_for(5000);
      job.hart.stop();
      chip.run_for(timed ? 1002 : 2000);
      ASSERT_TRUE(job.trap);
      EXPECT_EQ(job.trap->cause, Cause::Interrupt);
    }
  }
}

}  // namespace
}  // namespace subutai::riscv
