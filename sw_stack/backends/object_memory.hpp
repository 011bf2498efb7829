#pragma once

#include <unordered_set>
#include <vector>

#include "sw_stack/backends/object_spec.hpp"
#include "sw_stack/kernel/heap.hpp"
#include "sw_stack/kernel/thread.hpp"

namespace subutai::guest {

/// The simulated memory in which objects keep their words. What it hands out is all zero, and what
/// comes back is used again, so a program may make and destroy objects without end.
class ObjectMemory {
 public:
  explicit ObjectMemory(Heap& heap) : heap_(heap) {}

  Address take_line() {
    if (spare_lines_.empty()) return heap_.allocate_lines();
    const Address line = spare_lines_.back();
    spare_lines_.pop_back();
    return line;
  }

  /// The first word of the program's own object, so that it shares a line with the data beside it.
  /// It is a line of its own if there is no such word, or an earlier object still has it.
  Address take_word(const ObjectSpec& spec) {
    const bool aligned = spec.address && *spec.address % sizeof(Word) == 0;
    return aligned && in_programs_.insert(*spec.address).second ? *spec.address : take_line();
  }
  bool is_in_program(Address word) const { return in_programs_.contains(word); }

  /// Clears the words that were used. A cache line keeps the library's values apart from the
  /// program's bytes, so the program cannot do that itself.
  void give_back(Thread& self, Address first, unsigned words = 1) {
    for (unsigned word = 0; word < words; ++word) self.store(field(first, word), 0);
    self.core().drain_stores();  // Another core may take the line next.
    if (in_programs_.erase(first) == 0) spare_lines_.push_back(first);
  }

 private:
  Heap& heap_;
  std::vector<Address> spare_lines_;
  std::unordered_set<Address> in_programs_;
};

}  // namespace subutai::guest
