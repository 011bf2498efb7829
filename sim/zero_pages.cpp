#include "sim/zero_pages.hpp"

#include <sys/mman.h>

#include <new>

namespace subutai {

ZeroPages::ZeroPages(std::size_t bytes, Use use) : pages_(nullptr, Unmap{bytes}) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  pages_.reset(static_cast<std::byte*>(pages));
  // It is only advice. Neighbouring mappings join, so small ones share a huge page.
  if (use == Use::Dense) madvise(pages, bytes, MADV_HUGEPAGE);
}

void ZeroPages::Unmap::operator()(std::byte* pages) const { munmap(pages, bytes); }

}  // namespace subutai
