// The marks of the region of interest.

#include "traces/recorder/preload/call.hpp"

namespace subutai::recorder {
namespace {

void mark_region(bool begins) {
  if (Call call; call) {
    call.skip_turn();
    call.scheduler().record(call.self(), begins ? Tag::RegionBegin : Tag::RegionEnd);
  }
}

void run_own_hook(const char* name) {
  if (void* hook = dlsym(RTLD_NEXT, name)) reinterpret_cast<void (*)()>(hook)();
}

}  // namespace

/// subutai_roi.h calls this function if some library defines it.
SUBUTAI_INTERPOSE void subutai_roi_marked(int begins) { mark_region(begins != 0); }

// PARSEC's hooks print and read clocks, so they run outside the region.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
SUBUTAI_INTERPOSE void __parsec_roi_begin() {
  run_own_hook("__parsec_roi_begin");
  mark_region(true);
}

SUBUTAI_INTERPOSE void __parsec_roi_end() {
  mark_region(false);
  run_own_hook("__parsec_roi_end");
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

}  // namespace subutai::recorder
