#pragma once

#include <boost/circular_buffer.hpp>

#include "models/memory/l1_cache.hpp"

namespace subutai::models {

/// Lets a core go on while its stores wait for their lines. They reach the cache one at a time and
/// in order. A load passes them unless it is for one of their lines, and every other access waits
/// until the buffer is empty.
class StoreBuffer final : public CachePort, private CacheListener {
 public:
  /// `core` must be the cache's listener too.
  StoreBuffer(L1Cache& cache, CacheListener& core, Wheel& wheel, std::uint32_t entries)
      : cache_(cache), core_(core), wheel_(wheel), stores_(entries) {}

  bool start(MemoryAccess& access) override;

 private:
  bool has_store_to(Address address) const;
  bool merges(const MemoryAccess& access) const;
  bool must_wait(const MemoryAccess& access) const;
  bool admit(MemoryAccess& access);
  void drain();
  void go_on();

  void miss_served() override;
  void line_lost(Address /*line*/) override {}

  L1Cache& cache_;
  CacheListener& core_;
  Wheel& wheel_;
  boost::circular_buffer<MemoryAccess> stores_;
  bool draining_ = false;            ///< The oldest store is in the cache, or is about to be.
  MemoryAccess* waiting_ = nullptr;  ///< The core's access, if the buffer holds it up.
  Event next_store_ = Event::calling<&StoreBuffer::go_on>(this);
};

}  // namespace subutai::models
