#include "platform/cli/common.hpp"

#include <iostream>

#include "platform/config/loader.hpp"
#include "sim/errors.hpp"
#include "sw_stack/kernel/heap.hpp"
#include "traces/reader.hpp"

namespace subutai::platform {

Option json_option() {
  return {"json", "FILE", "Also write JSON; - writes only JSON, to standard output"};
}

std::vector<Option> with_common_options(std::vector<Option> own) {
  own.push_back({"config", "FILE",
                 "Read settings from a JSON file or from earlier results; later files win", true});
  own.push_back(
      {"set", "KEY=VALUE", "Change one setting, such as mesh.width=4; wins over files", true});
  own.push_back(json_option());
  return own;
}

Config config_from(const Arguments& arguments) {
  return load_config(arguments.all("config"), arguments.all("set"));
}

std::vector<traces::Trace> read_traces(const std::vector<std::string>& paths) {
  // The number is checked first, because reading the traces takes time and memory.
  if (paths.size() > guest::Heap::max_applications) {
    throw InputError("{} traces are too many; give at most {}", paths.size(),
                     guest::Heap::max_applications);
  }
  std::vector<traces::Trace> traces;
  traces.reserve(paths.size());
  for (const std::string& path : paths) traces.push_back(traces::read_trace(path));
  return traces;
}

std::string output_path(const Arguments& arguments, const std::string& option) {
  std::string path = arguments.required(option);
  if (path == "-") throw InputError("--{} needs the name of a file", option);
  const auto refuse_if_same = [&](const std::string& other, std::string_view what) {
    std::error_code unreadable;
    const auto place = [&](const std::string& name) {
      return weakly_canonical(std::filesystem::absolute(name, unreadable), unreadable);
    };
    if (place(path) != place(other) || place(path).empty() ||
        std::filesystem::is_character_file(path, unreadable))
      return;
    throw InputError("--{} {} would overwrite {}", option, path, what);
  };
  for (const std::string& input : arguments.operands) refuse_if_same(input, "an input");
  for (const std::string& input : arguments.all("config")) refuse_if_same(input, "an input");
  for (const std::string& variant : arguments.all("variant"))
    refuse_if_same(variant.substr(variant.find('=') + 1), "an input");
  for (const char* other : {"json", "timeline", "vcd", "output"}) {
    if (other != option && arguments.has(other))
      refuse_if_same(arguments.required(other), "another output");
  }
  return path;
}

Report::Report(const Arguments& arguments) : json_only_(arguments.text("json") == "-") {
  if (arguments.has("json") && !json_only_) file_.emplace(output_path(arguments, "json"));
}

void Report::deliver(const Json& json, const std::string& text) {
  if (file_) {
    write_json(file_->stream(), json);
    file_->commit();
  }
  if (json_only_) {
    write_json(std::cout, json);
  } else {
    std::cout << text;
  }
  for (const Json& warning : json.value("warnings", Json::array())) {
    std::cerr << "warning: " << warning.get<std::string>() << '\n';
  }
}

}  // namespace subutai::platform
