#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "sim/types.hpp"

namespace subutai::guest {

class Mappable;

/// A range of whole pages that a program may use.
struct Mapping {
  Address begin = 0;
  Address end = 0;
  int protection = 0;                ///< PROT_READ and the like.
  std::shared_ptr<Mappable> file{};  ///< Without one, its pages start as zeros.
  std::uint64_t file_offset = 0;     ///< Of `begin`.
  bool shared = false;
  bool may_write = true;     ///< False if it shares a file that was not opened for writing.
  std::string_view label{};  ///< Such as "[stack]".

  std::uint64_t offset_of(Address address) const { return file_offset + (address - begin); }
};

/// The mappings of one address space, which never overlap. Their cost does not depend on their
/// size. Ranges leave out `end`.
class Mappings {
  using Tree = std::map<Address, Mapping>;  // By `begin`.

 public:
  const Mapping* find(Address address) const;
  bool is_free(Address begin, Address end) const;
  bool covers(Address begin, Address end) const;
  /// The highest place for that many bytes, below layout::mappings_top.
  std::optional<Address> find_room(std::uint64_t bytes) const;
  const Tree& all() const { return tree_; }
  std::size_t size() const { return tree_.size(); }

  /// Its range must be free.
  void add(const Mapping& mapping);
  /// Takes out what lies in the range, which may be parts of mappings, and returns it.
  std::vector<Mapping> remove(Address begin, Address end);

 private:
  void split_at(Address address);
  void join_at(Address address);

  Tree tree_;
};

}  // namespace subutai::guest
