#include "sw_stack/replay/section_shapes.hpp"

#include <map>
#include <set>

#include "traces/walk.hpp"

namespace subutai::guest {
namespace {

/// From each mutex to those that are taken inside it.
using Nesting = std::map<traces::ObjectIndex, std::set<traces::ObjectIndex>>;

void shape_program(const traces::Program& program, std::vector<SectionShape>& shapes,
                   Nesting& nesting) {
  using enum traces::Op;
  struct Open {
    traces::ObjectIndex mutex;
    bool ranked;
  };
  std::vector<Open> open;
  const auto mark = [&](auto first, auto last, SectionShape shape) {
    for (; first != last; ++first) shapes[first->mutex] = std::max(shapes[first->mutex], shape);
  };
  traces::for_each_event(program, [&](const traces::Event& event, std::size_t, std::uint64_t) {
    const traces::Op op = event.op();
    if (op == Lock) {
      if (!open.empty()) {
        nesting[open.back().mutex].insert(event.operand());
        // The replay's guard may stall a ranked section that nests a lock.
        if (open.back().ranked) mark(open.begin(), open.end() - 1, SectionShape::Waits);
      }
      open.push_back({event.operand(), event.value() != traces::unranked});
    } else if (op == Unlock) {
      const auto section = std::ranges::find(open, event.operand(), &Open::mutex);
      if (section + 1 != open.end()) mark(section, open.end(), SectionShape::NotNested);
      open.erase(section);
    } else if (op == CondWait || op == BarrierWait || op == Join || op == SemWait ||
               op == ReadLock || op == WriteLock || op == Acquire) {
      mark(open.begin(), open.end(), SectionShape::Waits);
    } else if (op == Migrate) {
      mark(open.begin(), open.end(), SectionShape::Migrates);
    }
  });
  mark(open.begin(), open.end(), SectionShape::NotNested);
}

Nesting reversed(const Nesting& nesting) {
  Nesting outers_of;
  for (const auto& [outer, inners] : nesting) {
    for (const traces::ObjectIndex inner : inners) outers_of[inner].insert(outer);
  }
  return outers_of;
}

/// A section that takes a mutex waits for whatever that mutex's owner waits for.
void spread_waits_outward(Nesting outers_of, std::vector<SectionShape>& shapes) {
  std::vector<traces::ObjectIndex> waiting;
  for (const auto& [inner, outers] : outers_of) {
    if (shapes[inner] >= SectionShape::Waits) waiting.push_back(inner);
  }
  for (std::size_t done = 0; done < waiting.size(); ++done) {
    for (const traces::ObjectIndex outer : outers_of[waiting[done]]) {
      if (shapes[outer] >= SectionShape::Waits) continue;
      shapes[outer] = SectionShape::Waits;
      waiting.push_back(outer);
    }
  }
}

/// Leaves the mutexes from which nesting leads into a cycle.
void drop_orderly_mutexes(Nesting& nesting) {
  Nesting outers_of = reversed(nesting);
  std::vector<traces::ObjectIndex> orderly;
  for (const auto& [inner, outers] : outers_of) {
    if (!nesting.contains(inner)) orderly.push_back(inner);
  }
  for (std::size_t done = 0; done < orderly.size(); ++done) {
    const traces::ObjectIndex inner = orderly[done];
    for (const traces::ObjectIndex outer : outers_of[inner]) {
      nesting[outer].erase(inner);
      if (!nesting[outer].empty()) continue;
      nesting.erase(outer);
      orderly.push_back(outer);
    }
  }
}

}  // namespace

std::vector<SectionShape> find_section_shapes(const traces::Trace& trace) {
  std::vector<SectionShape> shapes(trace.objects.size());
  Nesting nesting;
  for (const traces::Program& program : trace.programs) shape_program(program, shapes, nesting);
  spread_waits_outward(reversed(nesting), shapes);
  drop_orderly_mutexes(nesting);
  for (const auto& [mutex, inners] : nesting)
    shapes[mutex] = std::max(shapes[mutex], SectionShape::MixedOrder);
  return shapes;
}

}  // namespace subutai::guest
