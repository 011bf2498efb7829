#include "sw_stack/linux/files/content.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "sw_stack/linux/files/abi.hpp"
#include "sw_stack/linux/files/sha256.hpp"

namespace subutai::guest::vfs {

std::uint64_t Spool::take() {
  if (!free_.empty()) {
    const std::uint64_t block = free_.back();
    free_.pop_back();
    return block;
  }
  require(end_ + block_bytes <= capacity_bytes_, EDQUOT);
  if (!file_) file_.emplace();
  end_ += block_bytes;
  return end_ - block_bytes;
}

Content::~Content() {
  for (const auto& [number, block] : blocks_) spool_->give_back(block);
}

void Content::attach(const std::string& host_path, int flags, std::uint32_t mode) {
  host_ = std::make_unique<HostDescriptor>(host_path, flags, mode);
  struct stat status{};
  checked(::fstat(host_->get(), &status));
  size_ = host_size_ = static_cast<std::uint64_t>(status.st_size);
}

std::size_t Content::read_at(std::uint64_t offset, std::span<std::byte> to) const {
  if (offset >= size_) return 0;
  to = to.first(std::min<std::uint64_t>(to.size(), size_ - offset));
  if (blocks_.empty()) {
    read_from_host(offset, to);
    return to.size();
  }
  for (auto rest = to; !rest.empty();) {
    const std::uint64_t within = offset % Spool::block_bytes;
    const auto part = rest.first(std::min<std::uint64_t>(rest.size(), Spool::block_bytes - within));
    if (const auto own = blocks_.find(offset / Spool::block_bytes); own != blocks_.end())
      read_fully(spool_->descriptor(), part, own->second + within);
    else
      read_from_host(offset, part);
    offset += part.size();
    rest = rest.subspan(part.size());
  }
  return to.size();
}

void Content::write_at(std::uint64_t offset, std::span<const std::byte> from) {
  if (from.empty()) return;
  require(offset + from.size() <= std::max(size_, largest_file_bytes), EFBIG);
  if (!spool_) {
    write_fully(host_->get(), from, offset);
    size_ = host_size_ = std::max(size_, offset + from.size());
    return;
  }
  while (!from.empty()) {
    const std::uint64_t within = offset % Spool::block_bytes;
    const auto part = from.first(std::min<std::uint64_t>(from.size(), Spool::block_bytes - within));
    const std::uint64_t block = own_block(offset / Spool::block_bytes);
    write_fully(spool_->descriptor(), part, block + within);
    offset += part.size();
    size_ = std::max(size_, offset);
    from = from.subspan(part.size());
  }
}

void Content::resize(std::uint64_t size) {
  require(size <= std::max(size_, largest_file_bytes), EFBIG);
  if (spool_) {
    cut_private_blocks(size);
    host_size_ = std::min(host_size_, size);
    if (host_size_ == 0) host_.reset();
  } else {
    checked(::ftruncate(host_->get(), static_cast<off_t>(size)));
    host_size_ = size;
  }
  size_ = size;
}

std::string Content::hash() const {
  Sha256 digest;
  std::vector<std::byte> buffer(std::min<std::uint64_t>(size_, transfer_bytes));
  for (std::uint64_t offset = 0; offset < size_; offset += buffer.size())
    digest.add(std::span(buffer).first(read_at(offset, buffer)));
  return digest.hex();
}

void Content::read_from_host(std::uint64_t offset, std::span<std::byte> to) const {
  std::size_t count = 0;
  if (offset < host_size_) {
    const auto shown = to.first(std::min<std::uint64_t>(to.size(), host_size_ - offset));
    count = read_fully(host_->get(), shown, offset);
  }
  std::ranges::fill(to.subspan(count), std::byte{0});
}

std::uint64_t Content::own_block(std::uint64_t number) {
  if (const auto own = blocks_.find(number); own != blocks_.end()) return own->second;
  std::vector<std::byte> bytes(Spool::block_bytes);
  read_from_host(number * Spool::block_bytes, bytes);
  const std::uint64_t block = spool_->take();
  write_fully(spool_->descriptor(), bytes, block);
  return blocks_[number] = block;
}

void Content::cut_private_blocks(std::uint64_t size) {
  auto block = blocks_.lower_bound(size / Spool::block_bytes);
  const std::uint64_t kept = size % Spool::block_bytes;
  if (kept > 0 && block != blocks_.end() && block->first == size / Spool::block_bytes) {
    // If the file grows again, the rest of its last block must read as zeros.
    const std::vector<std::byte> zeros(Spool::block_bytes - kept);
    write_fully(spool_->descriptor(), zeros, block->second + kept);
    ++block;
  }
  for (; block != blocks_.end(); block = blocks_.erase(block)) spool_->give_back(block->second);
}

}  // namespace subutai::guest::vfs
