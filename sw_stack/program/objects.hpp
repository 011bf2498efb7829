#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "sw_stack/program/execution_observer.hpp"
#include "sw_stack/program/symbols.hpp"

namespace subutai::guest {

/// The mutexes, barriers and other objects of a program, by their addresses.
///
/// Another thread may destroy an object whenever simulated time passes. So none may pass between
/// looking one up and calling Pthreads with it, and only its holder may use it after that call.
class Objects {
 public:
  struct Traits {
    ObjectKind kind{};
    std::uint32_t count = 0;
    /// Without one it is named by its variable, or else by the function that uses it first.
    std::string name{};
    bool in_memory = true;  ///< False if its address is only a key.
  };

  Objects(Process& process, const Symbols& symbols, ExecutionObserver* observer)
      : process_(process), symbols_(symbols), observer_(observer) {}

  // These two take no simulated time.
  /// Null unless an object of that kind lives there.
  SyncObject* find(Address address, ObjectKind kind) const;
  /// Nothing may live at the address yet.
  SyncObject& add(Task& task, Address address, const Traits& traits);

  /// As find(), but first removes what an earlier use of the memory has left behind: an object of
  /// another kind, or one that `is_current` rejects.
  SyncObject* find_current(Task& task, Address address, ObjectKind kind, const auto& is_current) {
    while (living_.contains(address)) {
      if (SyncObject* object = find(address, kind); object != nullptr && is_current(*object))
        return object;
      remove(task, address);
    }
    return nullptr;
  }
  /// For an object that has no state in the program's memory.
  SyncObject& find_or_add(Task& task, Address address, const Traits& traits);
  /// Does nothing if no object lives there.
  void remove(Task& task, Address address);

  /// The names in the settings that no object has had.
  std::vector<std::string> unused_overrides() const;

 private:
  /// The living objects that would have the same name. They are told apart as `name.1`, `name.2`
  /// and so on, and a new one takes the lowest number that is free.
  struct Namesakes {
    std::uint32_t numbers_used = 0;
    std::set<std::uint32_t> free_numbers;
    SyncObject* unnumbered = nullptr;
  };
  struct Entry {
    SyncObject* object = nullptr;
    Namesakes* namesakes = nullptr;
    std::uint32_t number = 0;
  };

  std::string choose_name(Task& task, Address address, const Traits& traits) const;
  bool is_in_settings(const std::string& name) const;

  Process& process_;
  const Symbols& symbols_;
  ExecutionObserver* observer_;
  std::unordered_map<Address, Entry> living_;
  std::map<std::string, Namesakes> names_;
  std::set<std::string> used_overrides_;
};

}  // namespace subutai::guest
