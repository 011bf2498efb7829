// Sleeps for known times around and inside a region.

#include <unistd.h>

#include <cstring>
#include <thread>

#include "sw_stack/program/subutai_roi.h"

void end_region();

namespace work {

/// Takes `depth` + 1 ms, of which the last comes after the inner calls have returned.
[[gnu::noipa]] void descend(int depth) {
  if (depth > 0) descend(depth - 1);
  usleep(1000);
  asm volatile("");
}

[[gnu::noipa]] void give_up() {
  usleep(2000);
  throw 0;
}

}  // namespace work

extern "C" [[gnu::noipa]] void __parsec_roi_begin() {}
extern "C" [[gnu::noipa]] void __parsec_roi_end() {}

int main(int /*argc*/, char** argv) {
  const auto is = [&](const char* mode) { return std::strcmp(argv[1], mode) == 0; };
  usleep(10'000);
  if (is("marks")) subutai_roi_begin();
  if (is("parsec")) __parsec_roi_begin();
  if (is("threads")) {
    const std::jthread longer(work::descend, 4);
    work::descend(0);
  } else if (is("exception")) {
    try {
      work::give_up();
    } catch (int) {
    }
  } else {
    work::descend(2);
  }
  if (is("marks")) end_region();
  if (is("parsec")) __parsec_roi_end();
  usleep(10'000);
}
