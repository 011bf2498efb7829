#pragma once

#include <fmt/format.h>
#include <nettle/sha2.h>

#include <array>
#include <span>
#include <string>

namespace subutai::guest::vfs {

class Sha256 {
 public:
  Sha256() { sha256_init(&state_); }

  void add(std::span<const std::byte> bytes) {
    sha256_update(&state_, bytes.size(), reinterpret_cast<const std::uint8_t*>(bytes.data()));
  }
  /// Of the bytes so far, as `sha256sum` prints it.
  std::string hex() const {
    sha256_ctx last = state_;
    std::array<std::uint8_t, SHA256_DIGEST_SIZE> digest{};
    sha256_digest(&last, digest.size(), digest.data());
    return fmt::format("{:02x}", fmt::join(digest, ""));
  }

 private:
  sha256_ctx state_{};
};

}  // namespace subutai::guest::vfs
