#pragma once

#include <gmock/gmock.h>

#include <cstring>
#include <map>

#include "models/riscv/hart.hpp"
#include "tests/models/memory_system.hpp"
#include "tests/riscv/assembly.hpp"

namespace subutai::riscv {

using Cause = Trap::Cause;

inline constexpr Address code_page = 0x10000;
inline constexpr Address data_page = 0x20000;
inline constexpr Address data_pages = 16;

/// A page of code and some of data, and no operating system.
class BareSpace final : public PageTable {
 public:
  BareSpace(const HartParams& params, Address physical_base)
      : mmu(*this, params), physical_base_(physical_base) {
    writable[code_page] = true;
    for (Address page = 0; page < data_pages; ++page)
      writable[data_page + page * page_bytes] = true;
  }

  std::optional<Page> translate(Address page, Use use) override {
    if (!writable.contains(page) || (use == Use::Store && !writable[page])) return std::nullopt;
    if (use == Use::Fetch && page != code_page) return std::nullopt;
    return Page{&bytes_[page], physical(page), writable[page]};
  }
  Address physical(Address address) const { return physical_base_ + address; }

  void load(const assembly::Code& code, Address pc = code_page) {
    std::memcpy(&bytes_[pc], code.data(), code.size() * sizeof(assembly::Word));
    mmu.code_changed();
  }
  std::uint64_t read(Address address) const {
    std::uint64_t value = 0;
    std::memcpy(&value, &bytes_[address], sizeof value);
    return value;
  }
  void write(Address address, std::uint64_t value) {
    std::memcpy(&bytes_[address], &value, sizeof value);
  }

  Mmu mmu;
  std::map<Address, bool> writable;  ///< Of each page that is mapped.

 private:
  Address physical_base_;
  std::vector<std::byte> bytes_{data_page + data_pages * page_bytes};
};

/// Cores on the memory system, where every message takes `trip` cycles.
class BareChip {
 public:
  static constexpr Cycles trip = 5;

  /// One run() of a hart, which starts with `a0` at the data.
  struct Job {
    Job(Mmu& mmu, models::Core& on) : hart(mmu), core(on) {
      hart.registers.pc = code_page;
      hart.registers.x[assembly::a0] = data_page;
    }
    void start() {
      trap.reset();
      fiber = std::make_unique<Fiber>([this] {
        const Cycles begin = core.now();
        trap = hart.run(core);
        cycles = core.now() - begin;
      });
      core.boot(*fiber);
    }
    std::uint64_t& operator[](std::size_t number) { return hart.registers.x[number]; }

    Hart hart;
    models::Core& core;
    std::optional<Trap> trap;
    Cycles cycles = 0;
    std::unique_ptr<Fiber> fiber;
  };

  explicit BareChip(std::uint32_t tiles = 1, HartParams hart_params = {},
                    const models::MemoryParams& memory_params = {.controller_tiles = {TileId{0}}})
      : params(std::move(hart_params)),
        network(wheel, tiles, [] { return trip; }),
        memory(network, memory_params, tiles) {
    for (std::uint32_t tile = 0; tile < tiles; ++tile) {
      auto& core = cores.emplace_back(ports_.emplace_back(static_cast<TileId>(tile)), wheel);
      core.connect({memory.l1d[tile], memory_params.l1d.hit_cycles},
                   {memory.l1i[tile], memory_params.l1i.hit_cycles});
      memory.l1d[tile]->set_listener(core);
      memory.l1i[tile]->set_listener(core);
    }
  }

  /// It runs with the wheel, so its registers can still be set.
  Job& start(std::size_t core = 0, Address pc = code_page, BareSpace* other = nullptr) {
    Job& job = jobs_.emplace_back((other != nullptr ? *other : space).mmu, cores[core]);
    job.hart.registers.pc = pc;
    job.start();
    return job;
  }
  Job& run(std::size_t core = 0, Address pc = code_page) {
    Job& job = start(core, pc);
    wheel.run();
    return job;
  }
  Job& run(const assembly::Code& code) {
    space.load(code);
    return run();
  }
  void run_for(Cycles cycles) {
    const Cycles end = wheel.now() + cycles;
    wheel.run(end);
    wheel.advance_to(end);
  }

  HartParams params;
  Wheel wheel;
  models::FakeNetwork network;
  models::MemorySystem memory;
  std::deque<models::Core> cores;
  BareSpace space{params, 0};
  BareSpace second_space{params, 0x100'0000};

 private:
  struct SilentPort : noc::Port {
    explicit SilentPort(TileId tile) : Port({tile, noc::Endpoint::Core}) {}
    noc::Packet& allocate() override { throw Failure("a bare core sends nothing"); }
    void submit(noc::Packet& /*packet*/, Cycles /*delay*/) override {}
  };

  std::deque<SilentPort> ports_;
  std::deque<Job> jobs_;
};

}  // namespace subutai::riscv
