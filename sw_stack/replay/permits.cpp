#include "sw_stack/replay/permits.hpp"

namespace subutai::guest {

void PermitOrder::note_post() {
  ++permits_;
  if (stalled_.empty() || !is_due(*stalled_.begin())) return;
  TraceThread& waiter = *stalled_.begin();
  leave(waiter);
  waiter.resume();
}

std::vector<std::unique_ptr<PermitOrder>> make_permit_orders(const traces::Trace& trace) {
  using traces::Op;
  std::vector<std::unique_ptr<PermitOrder>> orders(trace.objects.size());
  if (std::ranges::count(trace.objects, traces::ObjectKind::Semaphore, &traces::Object::kind) == 0)
    return orders;

  std::vector<bool> needs_order(orders.size()), lacks_rank(orders.size());
  for (const traces::Program& program : trace.programs) {
    constexpr traces::ObjectIndex none = ~traces::ObjectIndex{0};
    traces::ObjectIndex taken = none;  // And not yet posted again.
    traces::for_each_event(program, [&](traces::Event event, std::size_t, std::uint64_t) {
      if (event.op() == Op::SemPost && taken == event.operand()) taken = none;
      if (!can_block(event.op())) return;
      if (taken != none) needs_order[std::exchange(taken, none)] = true;
      if (event.op() != Op::SemWait) return;
      taken = event.operand();
      if (event.rank() == traces::unranked) lacks_rank[event.operand()] = true;
    });
    if (taken != none) needs_order[taken] = true;
  }
  for (std::size_t object = 0; object < orders.size(); ++object) {
    if (needs_order[object] && !lacks_rank[object])
      orders[object] = std::make_unique<PermitOrder>(trace.objects[object].count);
  }
  return orders;
}

}  // namespace subutai::guest
