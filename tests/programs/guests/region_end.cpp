// A second file that includes the header, for marked_region.cpp.

#include "sw_stack/program/subutai_roi.h"

void end_region() { subutai_roi_end(); }
