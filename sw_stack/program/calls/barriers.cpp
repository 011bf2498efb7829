#include <cerrno>
#include <limits>

#include "sw_stack/program/call.hpp"

namespace subutai::guest {
namespace {

CallEnd initialize_barrier(Call& call) {
  const auto count = static_cast<std::uint32_t>(call.argument(2));
  if (count == 0 || count >= std::numeric_limits<std::int32_t>::max())
    return CallEnd::returns(EINVAL);
  call.objects.remove(call.task, call.argument(0));
  SyncObject& barrier =
      call.objects.find_or_add(call.task, call.argument(0), {ObjectKind::Barrier, count});
  Pthreads::barrier_init(call.thread, call.count_as(traces::Op::BarrierInit, barrier));
  return CallEnd::returns(0);
}

CallEnd wait_at_barrier(Call& call) {
  constexpr int serial_thread = -1;
  SyncObject* barrier = call.objects.find(call.argument(0), ObjectKind::Barrier);
  if (barrier == nullptr) return CallEnd::returns(EINVAL);
  const bool is_serial =
      call.pthreads.barrier_wait(call.thread, call.count_as(traces::Op::BarrierWait, *barrier));
  return CallEnd::returns(is_serial ? serial_thread : 0);
}

CallEnd destroy_barrier(Call& call) {
  call.destroy(ObjectKind::Barrier);
  return CallEnd::returns(0);
}

}  // namespace

CallFamily barrier_calls() {
  static constexpr auto rows = std::to_array<CallRow>({
      {"pthread_barrier_init", initialize_barrier},
      {"pthread_barrier_wait", wait_at_barrier},
      {"pthread_barrier_destroy", destroy_barrier},
  });
  return rows;
}

}  // namespace subutai::guest
