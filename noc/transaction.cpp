#include "noc/transaction.hpp"

namespace subutai::noc {

Transaction::Transaction()
    : delivery(Event::calling<&Transaction::deliver>(this)),
      handover(Event::calling<&Transaction::hand_over>(this)) {
  set_extension(&flight);
  set_write();
  set_data_ptr(reinterpret_cast<unsigned char*>(flight.packet.body_bytes.data()));
  set_data_length(sizeof(flight.packet.body_bytes));
  set_streaming_width(sizeof(flight.packet.body_bytes));
}

[[gnu::noinline]] void TransactionPool::add_one() { free_ = &all_.emplace_back(); }

}  // namespace subutai::noc
