#include "tests/models/random_tester.hpp"

namespace subutai::models {

RandomTester::RandomTester(Wheel& wheel, const MemorySystem& system, std::vector<Address> lines,
                           std::uint64_t seed, std::uint32_t store_buffer_entries)
    : wheel_(wheel),
      lines_(std::move(lines)),
      seed_(seed),
      random_(seed),
      write_share_(0.05 + 0.7 * random_.fraction()),
      longest_pause_(Cycles{2} << random_.below(8)) {
  for (std::size_t tile = 0; tile < system.l1d.size(); ++tile) {
    agents_.emplace_back(*this, *system.l1d[tile], false, fmt::format("L1D {}", tile));
    if (Agent& agent = agents_.back(); store_buffer_entries > 0)
      agent.buffer.emplace(agent.cache, agent, wheel, store_buffer_entries);
    agents_.emplace_back(*this, *system.l1i[tile], true, fmt::format("L1I {}", tile));
  }
}

void RandomTester::run(std::uint64_t accesses) {
  accesses_left_ = accesses;
  for (Agent& agent : agents_) wheel_.schedule_in(agent.next, random_.below(longest_pause_));
  // Far more than any access needs, so that a livelock fails instead of hanging.
  wheel_.run(never, wheel_.events_fired() + 1000 * accesses);
  for (const Agent& agent : agents_) {
    if (agent.started != never || !agent.buffered.empty()) fail(agent, "the miss never ended");
  }
}

RandomTester::Agent::Agent(RandomTester& owner, L1Cache& l1, bool loads_only,
                           std::string agent_name)
    : tester(owner), cache(l1), read_only(loads_only), name(std::move(agent_name)) {
  cache.set_listener(*this);
}

void RandomTester::Agent::issue() {
  if (tester.accesses_left_ == 0) return;
  --tester.accesses_left_;
  access = tester.random_access(read_only);
  started = tester.wheel_.now();
  access.effect = this;
  if (buffer && access.kind == AccessKind::Store) {
    access.effect = &store_effect;
    buffered.push_back(access);
  }
  if (buffer ? buffer->start(access) : cache.start(access)) miss_served();
}

void RandomTester::Agent::happen() {
  const auto must_come_first = [this](const MemoryAccess& store) {
    return access.kind != AccessKind::Load || line_of(store.address) == line_of(access.address);
  };
  if (std::ranges::any_of(buffered, must_come_first)) tester.fail(*this, "it passed a store");
  if (const Word word = tester.flat_memory_[access.address]; access.old_value != word)
    tester.fail(*this, fmt::format("saw {:#x} instead of {:#x}", access.old_value, word));
  tester.take_effect(*this, access);
}

// If the cache has taken another store than this one, a later load sees the wrong value.
void RandomTester::Agent::take_oldest_store() {
  tester.take_effect(*this, buffered.front());
  buffered.pop_front();
}

void RandomTester::Agent::miss_served() {
  if (access.mesh_cycles > tester.wheel_.now() - started) {
    tester.fail(*this, "more mesh time than the access took");
  }
  started = never;
  // Busy instruction caches would keep nearly every line shared.
  const Cycles longest_pause = tester.longest_pause_ * (read_only ? 16 : 1);
  tester.wheel_.schedule_in(next, tester.random_.below(longest_pause));
}

MemoryAccess RandomTester::random_access(bool read_only) {
  MemoryAccess access;
  // Favours the first lines, so that some are fought over while others go cold.
  access.address = lines_[random_.below(1 + random_.below(lines_.size()))];
  access.address += sizeof(Word) * random_.below(line_bytes / sizeof(Word));
  if (!read_only && random_.chance(write_share_)) {
    constexpr std::array writes{AccessKind::Store, AccessKind::Swap, AccessKind::CompareAndSwap,
                                AccessKind::FetchAndAdd};
    access.kind = writes[random_.below(writes.size())];
    access.operand = random_.next();
    access.expected = flat_memory_[access.address] + random_.below(2);
  }
  return access;
}

void RandomTester::take_effect(Agent& agent, const MemoryAccess& access) {
  check_single_writer(agent, access);
  if (agent.cache.state_of(access.address) != L1Cache::State::Invalid)
    agent.held.insert(line_of(access.address));
  Word& word = flat_memory_[access.address];
  const bool refused = access.kind == AccessKind::CompareAndSwap && word != access.expected;
  if (access.kind == AccessKind::Load || refused) return;
  word = access.operand + (access.kind == AccessKind::FetchAndAdd ? word : 0);
}

void RandomTester::check_single_writer(const Agent& agent, const MemoryAccess& access) const {
  using State = L1Cache::State;
  const auto writable = [](State state) {
    return state == State::Exclusive || state == State::Modified;
  };
  const Address line = line_of(access.address);
  const State mine = agent.cache.state_of(line);
  const bool wrote = access.kind != AccessKind::Load;
  for (const Agent& other : agents_) {
    if (&other == &agent) continue;
    const State theirs = other.cache.state_of(line);
    const bool readable = theirs == State::Shared || theirs == State::AwaitGrant;
    if (writable(theirs) || (readable && (wrote || writable(mine)))) {
      fail(agent,
           fmt::format("the line is {} here and {} in {}", L1Protocol::state_names[index(mine)],
                       L1Protocol::state_names[index(theirs)], other.name));
    }
    if (wrote && other.held.contains(line)) {
      fail(agent, fmt::format("{} was not told that it lost the line", other.name));
    }
  }
}

void RandomTester::fail(const Agent& agent, const std::string& problem) const {
  throw Failure("seed {}, cycle {}, {}, address {:#x}: {}", seed_, wheel_.now(), agent.name,
                agent.access.address, problem);
}

}  // namespace subutai::models
