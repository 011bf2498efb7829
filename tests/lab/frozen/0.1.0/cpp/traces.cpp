// The headers of traces/: build a trace, walk it, write it, read it back, and open the stored ones.

#include <systemc>

#include "expect.hpp"
#include "traces/builder.hpp"
#include "traces/reader.hpp"
#include "traces/summary.hpp"
#include "traces/trace.hpp"
#include "traces/walk.hpp"
#include "traces/writer.hpp"

using namespace subutai::traces;

constexpr const char* text = R"(subutai-trace 1
thread 0-1
  repeat 3
    lock m
    compute 100
    unlock m
  end
  lock m
  cond_wait c m until v >= 0
  unlock m
)";

Trace build() {
  TraceBuilder builder("built");
  builder.set_line(1);
  builder.start_section(0, 1);
  const ObjectIndex mutex = builder.object("m", ObjectKind::Mutex);
  builder.add(Event(Op::Repeat, 0, 3));
  builder.add(Event(Op::Lock, mutex, unranked));
  builder.add(Event(Op::Compute, 0, 100));
  builder.add(Event(Op::Unlock, mutex));
  builder.add(Event(Op::End));
  builder.add(Event(Op::Lock, mutex, unranked));
  const ObjectIndex condition = builder.object("c", ObjectKind::Condition);
  const ObjectIndex variable = builder.object("v", ObjectKind::Variable);
  builder.add_wait(condition, {.mutex = mutex, .variable = variable, .threshold = 0});
  builder.add(Event(Op::Unlock, mutex));
  return std::move(builder).finish();
}

int sc_main(int /*argc*/, char** argv) {
  const Trace trace = build();
  expect(content_hash(trace) == content_hash(parse_trace(text, "text")), "it equals its text");
  expect(trace.source == "built" && trace.objects[0].name == "m", "it keeps its names");

  const Program& program = trace.programs[trace.threads[1].program];
  std::uint64_t cycles = 0;
  Cursor cursor(program);
  while (const Event* event = cursor.next()) {
    if (event->op() == Op::Compute) cycles += event->value();
    if (event->op() == Op::Lock) expect(event->operand() == 0, "a lock names its mutex");
  }
  expect(cycles == 300, "a cursor repeats the loop");
  std::uint64_t executed = 0;
  for_each_event(program, [&](const Event& event, std::size_t position, std::uint64_t times) {
    expect(event == program.events[position], "an event comes with its position");
    executed += times;
  });
  expect(executed == 12, "each line comes with its count");

  const TraceSummary summary = summarize(trace);
  expect(summary.threads == 2 && summary.compute_cycles == 600 && !summary.has_accesses &&
             summary.events[static_cast<std::size_t>(Op::Lock)] == 8 &&
             summary.objects[static_cast<std::size_t>(ObjectKind::Mutex)] == 1,
         "the summary multiplies loops and ranges out");

  write_trace(trace, "built.trace");
  write_trace(trace, "built.trace.zst", {"A comment"});
  for (const char* file : {"built.trace", "built.trace.zst"})
    expect(summarize(read_trace(file)) == summary, "a written trace reads back");

  const std::string folder = argv[1];
  expect(content_hash(read_trace(folder + "/recorded.trace")) == "9779077332cc29b3",
         "a trace keeps the hash by which stored results name it");
  return 0;
}
