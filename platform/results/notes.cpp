#include "platform/results/notes.hpp"

namespace subutai::platform {

Json describe_time_base(const traces::TimeBase& base) {
  return {{"unit", unit_name(base.unit)}, {"cycles_per_unit", base.cycles_per_unit}};
}

std::string listed_notes(const Json& document) {
  std::string text;
  for (const Json& note : document.value("notes", Json::array()))
    text += "\nNote: " + note.get<std::string>() + ".";
  return text.empty() ? text : text + "\n";
}

}  // namespace subutai::platform
