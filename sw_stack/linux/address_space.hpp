#pragma once

#include <span>
#include <string>

#include "models/riscv/mmu.hpp"

namespace subutai::guest {

/// The virtual memory of one program. A page gets its frame when it is first touched.
class AddressSpace final : public riscv::PageTable {
 public:
  std::optional<riscv::Page> translate(Address page, riscv::Use use) override;
  riscv::Mmu& mmu();

  // These copy past the caches, in no simulated time. They throw SystemCallError{EFAULT}.
  void read(Address from, std::span<std::byte> to);
  void write(Address to, std::span<const std::byte> from);
  /// Throws SystemCallError{ENAMETOOLONG} if it is longer than a path may be.
  std::string read_string(Address from);
  Address physical(Address address, riscv::Use use);
  template <class Value>
  Value get(Address from) {
    Value value{};
    read(from, std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }
  template <class Value>
  void put(Address to, const Value& value) {
    write(to, std::as_bytes(std::span(&value, 1)));
  }

  /// As /proc/self/maps shows it.
  std::string describe_mappings() const;
};

}  // namespace subutai::guest
