#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "sim/rotation.hpp"
#include "sim/types.hpp"

namespace subutai::guest {

enum class ObjectKind : std::uint8_t { Mutex, Barrier, Condition, RwLock, Semaphore, Location };

constexpr std::string_view kind_name(ObjectKind kind) {
  return std::array{
      "mutex", "barrier", "condition", "rwlock", "semaphore", "location"}[index(kind)];
}

/// What a mutex's critical sections are like, from the easiest to delegate to the hardest.
enum class SectionShape : std::uint8_t { Plain, MixedOrder, Waits, Migrates, NotNested };

/// Why such sections cannot be delegated.
constexpr std::string_view explain(SectionShape shape) {
  return std::array{"", "it is nested with locks that are taken in more than one order",
                    "a section may have to wait, which would stop the combiner",
                    "a section moves its thread to another core",
                    "it is locked hand over hand, or never unlocked"}[index(shape)];
}

/// What a workload knows of an object's future. The defaults know nothing, and are always safe.
struct ObjectHints {
  /// More threads may use this barrier than meet at it, so a round's members may differ.
  bool crowded = true;
  /// This condition will be waited on with several mutexes, so it need not try a sync unit.
  bool several_mutexes = false;
  /// This condition's waiters use Pthreads::neo_wait().
  bool neocondition = false;
  /// This mutex guards only neoconditions, so its calls are left out.
  bool elided = false;
  /// Only with this can a back end delegate the mutex's sections.
  std::optional<SectionShape> sections{};
  /// Whether this barrier is crowded is not known, but most are not. It is safe either way.
  bool expects_one_team = false;
};

/// What an object is made from. The rotation must outlive it; ObjectTable copies the name.
struct ObjectSpec {
  const std::string& name;
  ObjectKind kind{};
  std::uint32_t count = 0;             ///< A barrier's threads, or a semaphore's first permits.
  const Rotation* rotation = nullptr;  ///< Of a location.
  ObjectHints hints{};
  /// The physical address of the program's own object, where a lock of one word will be kept.
  std::optional<Address> address{};

  /// Whether this barrier should use an algorithm that needs a Team. A program may state any count,
  /// and each seat takes memory.
  bool suits_a_team() const { return !hints.crowded || (hints.expects_one_team && count <= 4096); }
};

}  // namespace subutai::guest
