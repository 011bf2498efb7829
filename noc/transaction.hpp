#pragma once

#include <deque>
#include <tlm>
#include <vector>

#include "noc/packet.hpp"
#include "sim/wheel.hpp"

namespace subutai::noc {

class Terminal;
class Transaction;

/// The payload extension: a packet, and what the ends of a link tell each other about it.
/// Its times are cycles of the wheel, so the annotated delay of every socket call is zero.
struct Flight final : tlm::tlm_extension<Flight> {
  /// Forward path: when the head reaches a router, or the tail its network interface.
  Cycles arrival = 0;
  /// Backward path: `credits` buffer slots come free, one per cycle from `first_credit` on.
  Cycles first_credit = 0;
  std::uint32_t credits = 0;
  /// Return and backward path: credits for earlier flits, kept back since they delay no flit.
  std::uint32_t spare_credits = 0;

  std::uint32_t flits = 0;  ///< None if the packet stays in its tile.
  std::uint8_t to_x = 0;
  std::uint8_t to_y = 0;
  std::uint8_t hops = 0;
  Transaction* next = nullptr;  ///< In the queue where the head waits.
  Cycles delay = 0;  ///< From the client's call until the network interface has the packet.

  Packet packet;
  /// When each flit reaches its next buffer. Kept only if buffers are shallow: see Link.
  std::vector<Cycles> flit_arrivals;

  tlm_extension_base* clone() const override { return new Flight(*this); }
  void copy_from(const tlm_extension_base& other) override {
    *this = static_cast<const Flight&>(other);
  }
};

/// A generic payload that carries its extension inside it, so that a hop needs no look-up.
class Transaction final : public tlm::tlm_generic_payload {
 public:
  Transaction();
  ~Transaction() override { clear_extension(&flight); }

  /// Every payload on the mesh's sockets comes from a TransactionPool.
  static Transaction& of(tlm::tlm_generic_payload& payload) {
    return static_cast<Transaction&>(payload);
  }

  alignas(64) Flight flight;  ///< All that a hop reads is in its first cache line.

  /// Where the packet waits for an event: first at its source, then at its destination.
  Terminal* terminal = nullptr;
  Event delivery;
  Event handover;

 private:
  void hand_over();
  void deliver();
};

/// Reuses transactions, the most recently released first: that one is still in the host's cache.
class TransactionPool {
 public:
  Transaction& allocate() {
    if (free_ == nullptr) [[unlikely]] {
      add_one();
    }
    Transaction& transaction = *free_;
    free_ = transaction.flight.next;
    return transaction;
  }

  void put_back(Transaction& transaction) {
    transaction.flight.next = free_;
    free_ = &transaction;
  }

 private:
  void add_one();

  Transaction* free_ = nullptr;
  std::deque<Transaction> all_;
};

/// Packets whose heads wait, first in first out. A head waits in one place at a time.
class HeadQueue {
 public:
  bool empty() const { return front_ == nullptr; }
  Transaction& front() const { return *front_; }

  void push(Transaction& transaction) {
    transaction.flight.next = nullptr;
    (empty() ? front_ : back_->flight.next) = &transaction;
    back_ = &transaction;
  }

  Transaction& pop() {
    Transaction& transaction = *front_;
    front_ = transaction.flight.next;
    return transaction;
  }

 private:
  Transaction* front_ = nullptr;
  Transaction* back_ = nullptr;
};

}  // namespace subutai::noc
