#include "sw_stack/replay/application.hpp"

#include "sw_stack/replay/pools.hpp"
#include "traces/walk.hpp"

namespace subutai::guest {

Application::Application(const traces::Trace& replayed, std::uint32_t number, ThreadId first_thread,
                         Backends& backends)
    : trace(replayed),
      neoconditions(replayed, backends.params()),
      pthreads(replayed, neoconditions, backends, backends.kernel().histograms(number)),
      signals(replayed),
      guard(replayed),
      permit_orders(make_permit_orders(replayed)),
      kernel_(backends.kernel()),
      number_(number),
      first_thread_(first_thread),
      values_(replayed.objects.size()),
      uses_left_(replayed.objects.size()) {
  const std::uint32_t section_lines = backends.params().replay.critical_section_lines;
  Heap variables(Heap::variables_base(number));
  data_.reserve(trace.objects.size());
  for (const traces::Object& object : trace.objects) {
    std::uint32_t lines = object.kind == traces::ObjectKind::Variable ? 1 : 0;
    if (object.kind == traces::ObjectKind::Mutex) lines = section_lines;
    data_.push_back(variables.allocate_lines(lines));
  }
  const auto pools = find_pools(trace);
  for (std::size_t position = 0; position < trace.threads.size(); ++position) {
    TraceThread& thread = trace_threads.emplace_back(trace, position);
    if (!kernel_.is_pinned(thread_at(position))) thread.pool = pools[thread.program];
  }
  count_uses_of_destroyed_objects();
}

Thread& Application::thread_at(std::size_t position) const {
  return kernel_.thread_known_as(static_cast<ThreadId>(index(first_thread_) + position));
}

Thread& Application::thread_numbered(traces::ThreadNumber number) const {
  return thread_at(trace.find_thread(number).value());
}

traces::ThreadNumber Application::number_of(const Thread& thread) const {
  return trace.threads[index(thread.identity()) - index(first_thread_)].number;
}

void Application::count_uses_of_destroyed_objects() {
  std::vector<bool> destroyed(trace.objects.size());
  const auto threads_per_program = trace.threads_per_program();
  for (std::size_t program = 0; program < trace.programs.size(); ++program) {
    traces::for_each_event(trace.programs[program],
                           [&](const traces::Event& event, std::size_t, std::uint64_t times) {
                             if (!names_object(event.op())) return;
                             const std::uint64_t uses = times * threads_per_program[program];
                             uses_left_[event.operand()] += uses;
                             if (event.op() == traces::Op::CondWait)
                               uses_left_[trace.waits[event.value()].mutex] += uses;
                             if (event.op() == traces::Op::Destroy)
                               destroyed[event.operand()] = true;
                           });
  }
  for (std::size_t thread = 0; thread < trace.threads.size(); ++thread) {
    for (const SignalMark& mark : signals.marks_of(thread)) {
      if (mark.kind == SignalMark::Kind::PublishWithoutMutex) ++uses_left_[mark.mutex];
    }
  }
  for (std::size_t object = 0; object < destroyed.size(); ++object) {
    if (!destroyed[object]) uses_left_[object] = 0;
  }
}

}  // namespace subutai::guest
