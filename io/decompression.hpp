#pragma once

#include <memory>
#include <string>

#include "io/byte_source.hpp"

namespace subutai::io {

/// Decompresses a stream that starts with the magic number of zstd or gzip, and passes any other
/// through. Messages call it `name`. This and the source's read() throw InputError.
std::unique_ptr<ByteSource> decompressed(std::unique_ptr<ByteSource> source,
                                         const std::string& name);

}  // namespace subutai::io
