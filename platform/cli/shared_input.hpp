#pragma once

#include <functional>
#include <span>

namespace subutai::platform {

/// Lets several programs, in this process and its children, each read all of one pipe or terminal.
/// Every copy of the returned function reads the stream from its start, and returns 0 at its end.
///
/// Bytes are taken from `descriptor` only when a reader asks for more than any did before, so a
/// stream that no program reads is left alone. The descriptor must stay open.
std::function<std::size_t(std::span<std::byte>)> shared_input(int descriptor);

}  // namespace subutai::platform
