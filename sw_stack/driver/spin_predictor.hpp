#pragma once

#include <cstdint>

namespace subutai::guest {

/// Predicts whether a reply will come soon enough to be worth polling for. Like a branch predictor,
/// it is a two-bit saturating counter.
class SpinPredictor {
 public:
  bool should_spin() const { return quick_replies_ >= 2; }

  void record(bool was_quick) {
    if (was_quick) {
      if (quick_replies_ < 3) ++quick_replies_;
    } else if (quick_replies_ > 0) {
      --quick_replies_;
    }
  }

 private:
  std::uint8_t quick_replies_ = 2;
};

}  // namespace subutai::guest
