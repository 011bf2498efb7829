#include <bit>

#include "sw_stack/backends/spinning.hpp"
#include "sw_stack/backends/team.hpp"

namespace subutai::guest {
namespace {

void spin_until_at_least(const Spinning& library, Thread& self, Address word, Word wanted) {
  for (Word seen = self.load(word); seen < wanted;) seen = library.spin_while(self, word, seen);
}

class CentralBarrier final : public SpinningObject<Barrier> {
 public:
  CentralBarrier(Spinning& library, std::uint32_t count) : SpinningObject(library), count_(count) {}

  ObjectHome home() const override { return {"central"}; }

  void wait(Thread& self) override {
    library_.enter(self);
    const Word arrival = self.fetch_and_add(arrivals_, 1);
    if ((arrival + 1) % count_ == 0) {
      self.fetch_and_add(generation_, 1);
    } else {
      spin_until_at_least(library_, self, generation_, arrival / count_ + 1);
    }
  }

  void dispose(Thread& self) override {
    for (const Address word : {generation_, arrivals_}) library_.memory.give_back(self, word);
  }

 private:
  std::uint32_t count_;
  Address arrivals_ = library_.new_line();
  Address generation_ = library_.new_line();
};

/// In step k a thread tells the one 2^k places on, and waits to be told itself.
class DisseminationBarrier final : public SpinningObject<Barrier> {
 public:
  DisseminationBarrier(Spinning& library, std::uint32_t count)
      : SpinningObject(library),
        count_(count),
        steps_(static_cast<std::uint32_t>(std::bit_width(count - 1))),
        flags_(std::size_t{count} * steps_),
        team_(count),
        seats_(count) {
    for (Address& line : flags_) line = library.new_line();
    seats_taken_ = library.new_line();
  }

  ObjectHome home() const override { return {"dissemination"}; }

  void wait(Thread& self) override {
    library_.enter(self);
    Seat& seat = seats_[team_.enter(self)];
    if (++seat.round == 1) seat.place = self.fetch_and_add(seats_taken_, 1);
    for (std::uint32_t step = 0; step < steps_; ++step) {
      self.store(flag((seat.place + (Word{1} << step)) % count_, step), seat.round);
      spin_until_at_least(library_, self, flag(seat.place, step), seat.round);
    }
    team_.leave();
  }

  void dispose(Thread& self) override {
    for (const Address line : flags_) library_.memory.give_back(self, line);
    library_.memory.give_back(self, seats_taken_);
  }

 private:
  struct Seat {
    Word place = 0;
    Word round = 0;
  };

  Address flag(Word place, std::uint32_t step) const { return flags_[place * steps_ + step]; }

  std::uint32_t count_;
  std::uint32_t steps_;
  std::vector<Address> flags_;
  Address seats_taken_ = 0;
  Team team_;
  std::vector<Seat> seats_;
};

}  // namespace

std::unique_ptr<Barrier> make_spinning_barrier(Spinning& library, const ObjectSpec& spec) {
  if (library.params.barrier == BarrierKind::Dissemination && spec.suits_a_team()) {
    return std::make_unique<DisseminationBarrier>(library, spec.count);
  }
  return std::make_unique<CentralBarrier>(library, spec.count);
}

}  // namespace subutai::guest
