#pragma once

#include "traces/generators/generators.hpp"

namespace subutai::traces::models {

Generator bodytrack();
Generator streamcluster();
Generator facesim();
Generator x264();
Generator ferret();
Generator fluidanimate();
Generator bodytrack_preset();
Generator streamcluster_preset();
Generator x264_preset();
Generator producer_consumer();
Generator lock();
Generator barrier();
Generator condition();
Generator critical_section();
Generator null_call();
Generator contended_store();
Generator contended_atomic();
Generator migration();
Generator stencil();
Generator matrix_product();

}  // namespace subutai::traces::models
