#include "sw_stack/program/calls/team_barriers.hpp"

#include <algorithm>

#include "sw_stack/program/machine_code.hpp"

namespace subutai::guest {
namespace {

// The fields of libgomp's barrier.
constexpr Address team_size_offset = 0;
constexpr Address awaited_offset = 64;
constexpr std::uint64_t was_last_bit = 1;  // In the second argument of wait_end.

constexpr auto task_and_cancel_functions = std::to_array<std::string_view>(
    {"GOMP_task", "GOMP_taskloop", "GOMP_taskloop_ull", "GOMP_taskwait_depend_nowait",
     "GOMP_target_ext", "GOMP_target_update_ext", "GOMP_target_enter_exit_data", "GOMP_cancel"});

/// A static program holds these functions whether it needs them or not, so its calls must tell.
bool calls_any_of(const Module& module, const std::set<Address>& entries) {
  const MachineCode code(module);
  bool found = false;
  module.for_each_function([&](const Module::Symbol& function) {
    if (found || function.name.starts_with("GOMP_") || function.name.starts_with("gomp_")) return;
    found = std::ranges::any_of(code.jumps_in(function.address, function.size),
                                [&](const auto& jump) { return entries.contains(jump.target); });
  });
  return found;
}

/// libgomp.so exports none of the three. But GOMP_barrier only jumps to `wait`, which only jumps to
/// `wait_end`. GOMP_parallel_end goes to a function whose first call is `wait_final`, and that too
/// jumps to `wait_end`, which confirms all three.
std::optional<TeamBarrierEntries> follow_jumps_to_barrier(const Module& libgomp) {
  const MachineCode code(libgomp);
  const auto first_jump = [&](Address function) {
    constexpr Address prologue_bytes = 128;
    const auto jumps = code.jumps_in(function, prologue_bytes);
    return jumps.empty() ? MachineCode::Jump{} : jumps.front();
  };
  const Address wait = first_jump(libgomp.address_of("GOMP_barrier")).target;
  const auto [wait_end, is_call] = first_jump(wait);
  const auto parallel_end = libgomp.find("GOMP_parallel_end");
  if (wait_end == 0 || is_call || !parallel_end) return std::nullopt;
  for (const auto& team_end : code.jumps_in(parallel_end->address, parallel_end->size)) {
    const Address wait_final = first_jump(team_end.target).target;
    if (wait_final != wait && first_jump(wait_final).target == wait_end)
      return TeamBarrierEntries{wait, wait_final, wait_end};
  }
  return std::nullopt;
}

// A team that takes the memory of an earlier one of the same size takes its barrier too.
SyncObject& use_team_barrier(Call& call, std::uint32_t size) {
  SyncObject* known =
      call.objects.find_current(call.task, call.argument(0), ObjectKind::Barrier,
                                [&](const SyncObject& barrier) { return barrier.count == size; });
  if (known != nullptr) return *known;
  return call.objects.add(call.task, call.argument(0), {ObjectKind::Barrier, size, "omp.barrier"});
}

bool is_in_round(const SyncObject* barrier) {
  return barrier != nullptr && barrier->arrivals % barrier->count != 0;
}

}  // namespace

bool is_libgomp(const Module& module) {
  return module.file.soname() == "libgomp.so.1" || module.address_of("gomp_team_start") != 0;
}

std::optional<TeamBarrierEntries> find_team_barrier(const Module& libgomp) {
  const TeamBarrierEntries named{libgomp.address_of("gomp_team_barrier_wait"),
                                 libgomp.address_of("gomp_team_barrier_wait_final"),
                                 libgomp.address_of("gomp_team_barrier_wait_end")};
  if (named.wait_final != 0 && named.wait_end != 0) return named;
  return follow_jumps_to_barrier(libgomp);
}

void TeamBarriers::add(const Module& module, Hooks& hooks) {
  const auto imported = [&](std::string_view name) { return module.file.imports(name); };
  if (std::ranges::any_of(task_and_cancel_functions, imported)) needs_libgomp_ = true;
  if (needs_libgomp_ || !is_libgomp(module)) return;

  std::set<Address> entries;
  for (const std::string_view name : task_and_cancel_functions) {
    if (const Address entry = module.address_of(name); entry != 0) entries.insert(entry);
  }
  if (module.name != "libgomp" && calls_any_of(module, entries)) {
    needs_libgomp_ = true;
    return;
  }
  // A call through a pointer shows only when it is made.
  for (const Address entry : entries) hooks.watch(entry, [this](Task&) { needs_libgomp_ = true; });
}

CallEnd TeamBarriers::wait(Call& call, bool counted) {
  const Address address = call.argument(0);
  const auto size = call.field<std::uint32_t>(team_size_offset);
  if (size <= 1) return CallEnd::native();
  const auto go_native = [&] {
    left_native_ = true;
    return CallEnd::native();
  };

  // All threads of a round must wait in the same barrier, whenever tasks appear.
  if (needs_libgomp_ && !is_in_round(call.objects.find(address, ObjectKind::Barrier)))
    return go_native();
  SyncObject& barrier = use_team_barrier(call, size);
  if (needs_libgomp_ && !is_in_round(&barrier)) return go_native();
  if (needs_libgomp_) repeated_natively_.insert(address);

  // Whoever libgomp has counted last sets its counter back, before anyone can leave.
  if (counted && (call.argument(1) & was_last_bit) != 0)
    call.task.memory().put(address + awaited_offset, size);
  call.pthreads.barrier_wait(call.thread, call.count_as(traces::Op::BarrierWait, barrier));
  return repeated_natively_.contains(address) ? go_native() : CallEnd::returns(0);
}

}  // namespace subutai::guest
