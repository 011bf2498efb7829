#include "sw_stack/replay/guard.hpp"

#include <algorithm>

namespace subutai::guest {
namespace {

std::optional<traces::Acquisition> section_begun_by(traces::Event event,
                                                    const traces::Trace& trace) {
  return event.op() == traces::Op::SemWait ? std::nullopt : trace.acquisition_of(event);
}

std::vector<bool> find_blocking_sections(const traces::Program& program,
                                         const traces::Trace& trace) {
  struct Open {
    traces::Acquisition section;
    std::size_t position;
  };
  std::vector<bool> blocking(program.events.size());
  std::vector<Open> open;  // Those that have not blocked so far.
  const auto mark_all = [&] {
    for (const auto& [section, position] : open)
      blocking[position] = section.rank != traces::unranked;
    open.clear();
  };
  traces::for_each_event(program, [&](traces::Event event, std::size_t position, std::uint64_t) {
    if (!releases(event.op()) && !can_block(event.op())) return;
    const auto begun = section_begun_by(event, trace);
    if (releases(event.op()) || event.op() == traces::Op::CondWait) {
      const traces::ObjectIndex ended = begun ? begun->object : event.operand();
      std::erase_if(open, [&](const Open& one) { return one.section.object == ended; });
    }
    if (can_block(event.op())) mark_all();
    if (begun) open.push_back({*begun, position});
  });
  mark_all();  // A section that never ends is guarded, since it shuts out all later ones.
  return blocking;
}

bool holds_unranked(const TraceThread& thread) {
  return std::ranges::count(thread.held, traces::unranked, &traces::Acquisition::rank) > 0;
}

}  // namespace

Guard::Guard(const traces::Trace& trace) : orders_(trace.objects.size()) {
  std::vector<bool> has_guarded_reader(trace.objects.size());
  for (const traces::Program& program : trace.programs) {
    const std::vector<bool>& guarded =
        guarded_.emplace_back(find_blocking_sections(program, trace));
    for (std::size_t position = 0; position < guarded.size(); ++position) {
      if (!guarded[position]) continue;
      const traces::Event event = program.events[position];
      const traces::ObjectIndex lock = section_begun_by(event, trace).value().object;
      if (!orders_[lock]) orders_[lock] = std::make_unique<Order>();
      if (event.op() == traces::Op::ReadLock) has_guarded_reader[lock] = true;
    }
  }
  if (std::ranges::all_of(orders_, [](const auto& order) { return order == nullptr; })) return;
  guard_writers(trace, has_guarded_reader);
  list_sections(trace);
}

// A writer that came early would queue behind a blocked reader, and could hold up earlier readers.
void Guard::guard_writers(const traces::Trace& trace, const std::vector<bool>& has_guarded_reader) {
  for (std::size_t program = 0; program < trace.programs.size(); ++program) {
    traces::for_each_event(
        trace.programs[program], [&](traces::Event event, std::size_t position, std::uint64_t) {
          if (event.op() == traces::Op::WriteLock && event.rank() != traces::unranked &&
              has_guarded_reader[event.operand()])
            guarded_[program][position] = true;
        });
  }
}

void Guard::list_sections(const traces::Trace& trace) {
  for (const traces::Program& program : trace.programs) {
    traces::for_each_event(program, [&](traces::Event event, std::size_t, std::uint64_t) {
      const auto begun = section_begun_by(event, trace);
      if (begun && begun->rank != traces::unranked && orders_[begun->object])
        orders_[begun->object]->sections.push_back(
            {begun->rank, event.op() == traces::Op::ReadLock});
    });
  }
  for (const auto& order : orders_) {
    if (!order) continue;
    std::ranges::sort(order->sections, {}, &Section::rank);
    order->advance();
  }
}

bool Guard::may_start(traces::Acquisition section) const {
  const Order& order = *orders_[section.object];
  return order.may_start(order.find(section.rank));
}

void Guard::expect(TraceThread& thread, traces::Acquisition section) {
  Order& order = *orders_[section.object];
  order.sections[order.find(section.rank)].stalled = &thread;
  if (holds_unranked(thread)) unranked_holders_.emplace_back(&thread, section);
}

void Guard::resume_holders_of(traces::ObjectIndex lock) {
  std::erase_if(unranked_holders_, [&](const auto& stall) {
    Order& order = *orders_[stall.second.object];
    const std::size_t section = order.find(stall.second.rank);
    if (std::ranges::count(stall.first->held, traces::Acquisition{lock}) > 0) order.resume(section);
    return order.sections[section].stalled == nullptr;
  });
}

std::size_t Guard::Order::find(std::uint64_t rank) const {
  return std::ranges::lower_bound(sections, rank, {}, &Section::rank) - sections.begin();
}

bool Guard::Order::may_start(std::size_t section) const {
  return sections[section].shared ? section < first_open_exclusive : section == first_open;
}

void Guard::Order::end(std::uint64_t rank) {
  sections[find(rank)].ended = true;
  advance();
}

void Guard::Order::advance() {
  for (; first_open_exclusive < sections.size(); ++first_open_exclusive) {
    const Section& section = sections[first_open_exclusive];
    if (!section.shared && !section.ended) break;
    resume(first_open_exclusive);
  }
  while (first_open < sections.size() && sections[first_open].ended) ++first_open;
  if (first_open < sections.size()) resume(first_open);
}

void Guard::Order::resume(std::size_t section) {
  if (TraceThread* thread = std::exchange(sections[section].stalled, nullptr)) thread->resume();
}

}  // namespace subutai::guest
