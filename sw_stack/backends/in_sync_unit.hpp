#pragma once

#include "sim/errors.hpp"
#include "sw_stack/backends/subutai_library.hpp"

namespace subutai::guest {

// An object's word holds one of these, or else its id in a unit. `being_awaited` means that it is
// being bound and other threads sleep until then. A condition adds its mutex's address to the id,
// and may add `has_overflowed`.
inline constexpr Word unbound = 0, being_bound = 1, being_awaited = 2, in_software = 3;
inline constexpr unsigned mutex_address_shift = 48;

/// An object that keeps one word in memory, which says where it lives. If it gets no scratchpad
/// entry, it lives in its software fallback for good.
template <class Kind>
class InSyncUnit : public Kind {
 public:
  InSyncUnit(SubutaiLibrary& library, const ObjectSpec& spec, std::unique_ptr<Kind> fallback)
      : library_(library),
        name_(spec.name),
        word_(spec.kind == ObjectKind::Mutex ? library.memory.take_word(spec)
                                             : library.memory.take_line()),
        fallback_(std::move(fallback)) {}

  void destroy(Thread& self) override {
    if (self.swap(word_, unbound) != unbound) library_.placement.release(self, allocation_);
  }

  void dispose(Thread& self) override {
    InSyncUnit::destroy(self);
    library_.memory.give_back(self, word_, 0);  // The word is `unbound` again, which is zero.
    fallback_->dispose(self);
  }

  ObjectHome home() const override {
    if (allocation_.fallback == Fallback::None) return {library_.name, allocation_.tile, true};
    return {fallback_->home().backend, std::nullopt, false, allocation_.fallback};
  }

 protected:
  /// The object's word. The first user allocates, and others who come meanwhile wait for it: if all
  /// tried at once, they would fill the scratchpads with entries that only one can keep.
  Word bind(Thread& self, sync_unit::MessageType type, std::uint32_t value = 0) {
    for (;;) {
      Word seen = self.load(word_);
      if (seen >= in_software) return seen;
      if (seen == unbound && self.compare_and_swap(word_, unbound, being_bound) == unbound) {
        allocation_ = library_.placement.allocate(self, name_, {.type = type, .value = value});
        seen = allocation_.in_hardware() ? index(allocation_.id) : in_software;
        if (allocation_.in_hardware()) initialize_entry(self, seen);
        if (self.swap(word_, seen) == being_awaited)
          library_.futex.wake(self, word_, Futex::everyone);
        return seen;
      }
      if (self.compare_and_swap(word_, being_bound, being_awaited) < in_software) {
        library_.futex.wait(self, word_, being_awaited);
      }
    }
  }

  /// Readies a new entry before anyone else can learn its id.
  virtual void initialize_entry(Thread& /*self*/, Word /*word*/) {}

  UnitRequest request(sync_unit::MessageType type, Word word) const {
    const sync_unit::ObjectId id{word % has_overflowed};
    return {type, library_.driver.layout().tile_of(id), id,
            static_cast<std::uint32_t>(word >> mutex_address_shift)};
  }

  /// False if the unit had no queue entry for the request, found the mutex busy or cancelled it.
  static bool granted(const sync_unit::Message& reply) {
    ensure(reply.type != sync_unit::MessageType::StaleId,
           "a thread used an object that had been freed");
    return reply.type == sync_unit::MessageType::Granted ||
           reply.type == sync_unit::MessageType::Released;
  }

  SubutaiLibrary& library_;
  const std::string& name_;
  Address word_;
  std::unique_ptr<Kind> fallback_;
  Allocation allocation_;
};

}  // namespace subutai::guest
