#pragma once

#include "platform/json.hpp"
#include "sim/errors.hpp"

namespace subutai::platform {

inline constexpr std::string_view results_format = "subutai-results 1";
inline constexpr std::string_view program_format = "subutai-program 1";
inline constexpr std::string_view comparison_format = "subutai-comparison 1";

/// Throws InputError unless `json` holds one run's results in a format that this version reads.
inline void check_results(const Json& json, const std::string& source) {
  const Json format = json.is_object() ? json.value("format", Json()) : Json();
  if (format != results_format) {
    throw InputError("{}: its \"format\" is {}, but the results of one run have \"{}\"", source,
                     excerpt(format), results_format);
  }
  if (!json.contains("config") || !json["config"].is_object())
    throw InputError("{}: these results have no \"config\"", source);
}

}  // namespace subutai::platform
