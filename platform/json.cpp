#include "platform/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>
#include <tuple>
#include <vector>

#include "io/characters.hpp"
#include "io/text_input.hpp"
#include "platform/results/formats.hpp"
#include "sim/errors.hpp"

namespace subutai::platform {
namespace {

constexpr std::size_t max_json_mib = 16;
constexpr std::size_t max_results_mib = 1024;
constexpr std::size_t max_json_depth = 32;

/// The parser's callback. It refuses a key that stands twice and deep nesting, both of which the
/// library allows. It also takes the values, because the library needs quadratic time to keep them
/// itself: it searches an ordered object for each new key, and an array at each element's end.
class JsonCollector {
 public:
  explicit JsonCollector(std::string source) : source_(std::move(source)) {}

  /// Returns whether the parser is to keep what it has just read.
  bool operator()(int /*depth*/, nlohmann::json::parse_event_t event, nlohmann::json& parsed) {
    using Kind = nlohmann::json::parse_event_t;
    if (event == Kind::object_start || event == Kind::array_start) return open();
    if (event == Kind::key) return add_key(parsed.get<std::string>());
    Json complete = event == Kind::value ? Json(parsed) : close(event == Kind::object_end);
    Level& level = open_.back();
    (level.keys.empty() ? level.elements.emplace_back() : level.members.back().second) =
        std::move(complete);
    return false;
  }

  Json document() && { return std::move(open_.front().elements.front()); }

 private:
  /// An array or an object that has not ended.
  struct Level {
    Json::array_t elements;
    std::vector<std::pair<std::string, Json>> members;
    std::set<std::string> keys;
  };

  bool open() {
    if (open_.size() > max_json_depth)
      throw InputError("{}: nested more than {} deep", source_, max_json_depth);
    open_.emplace_back();
    return true;
  }

  Json close(bool is_object) {
    Level level = std::move(open_.back());
    open_.pop_back();
    if (!is_object) return std::move(level.elements);
    return Json::object_t(std::make_move_iterator(level.members.begin()),
                          std::make_move_iterator(level.members.end()));
  }

  bool add_key(const std::string& key) {
    open_.back().members.emplace_back(key, nullptr);
    if (open_.back().keys.insert(key).second) return true;
    std::vector<std::string_view> path;
    for (const Level& level : open_) {
      if (!level.members.empty()) path.emplace_back(level.members.back().first);
    }
    throw InputError("{}: the key '{}' stands twice in one object; keep one", source_,
                     fmt::join(path, "."));
  }

  std::string source_;
  std::vector<Level> open_ = std::vector<Level>(1);  // The first level holds the document.
};

/// The library's message without its "[json.exception...]" label, cut short.
std::string_view reason_of(const Json::exception& error) {
  const std::string_view message = error.what();
  return message.substr(message.find("] ") + 2, 300);
}

/// Shows a stray character such as a curly quote or a no-break space whole, because the library
/// shows only its first byte. All syntax errors have one id, so only their text tells this case.
std::string describe_syntax_error(const Json::parse_error& error, std::string_view text) {
  const std::string_view reason = reason_of(error);
  const std::string_view rest = text.substr(std::min(error.byte - 1, text.size()));
  const auto next_ascii = std::ranges::find_if(rest, [](char byte) { return (byte & 0x80) == 0; });
  if (next_ascii == rest.begin() || reason.find("- invalid literal") == std::string_view::npos)
    return std::string(reason);
  return fmt::format("{}: found {}; use straight quotes and plain spaces",
                     reason.substr(0, reason.find(':')), io::quote({rest.begin(), next_ascii}));
}

/// Appends the input to `text`, or only measures it if `text` is null. Returns false, and stops, as
/// soon as there is more than `most_mib`.
bool read_up_to(io::ByteSource& input, std::size_t most_mib, std::string* text) {
  std::string piece(1 << 16, '\0');
  for (std::size_t bytes = text != nullptr ? text->size() : 0; bytes <= most_mib << 20;) {
    const std::size_t size = input.read(piece.data(), piece.size());
    if (size == 0) return true;
    if (text != nullptr) text->append(piece, 0, size);
    bytes += size;
  }
  return false;
}

void write_indented(std::ostream& out, const Json& json, std::size_t depth, bool in_array) {
  const bool is_row = json.is_array() ? std::ranges::none_of(json, &Json::is_structured)
                                      : in_array && std::ranges::none_of(json, &Json::is_array);
  if (!json.is_structured() || json.empty() || is_row) {
    out << on_one_line(json);
    return;
  }
  const std::string indent(2 * depth, ' ');
  out << (json.is_array() ? '[' : '{');
  for (auto item = json.begin(); item != json.end(); ++item) {
    out << (item == json.begin() ? "\n  " : ",\n  ") << indent;
    if (json.is_object()) out << on_one_line(item.key()) << ": ";
    write_indented(out, *item, depth + 1, json.is_array());
  }
  out << '\n' << indent << (json.is_array() ? ']' : '}');
}

}  // namespace

Json read_json(const std::filesystem::path& path) {
  const auto input = io::open_text(path);
  std::string text;
  if (!read_up_to(*input, max_json_mib, &text)) {
    if (text.find(results_format) == std::string::npos) {
      throw InputError("{}: larger than {} MiB, which only results may be", path.string(),
                       max_json_mib);
    }
    // The file is measured before it is stored, so that one that is too large costs no memory.
    const bool may_fit =
        !io::can_be_read_twice(path) || read_up_to(*io::open_text(path), max_results_mib, nullptr);
    if (!may_fit || !read_up_to(*input, max_results_mib, &text)) {
      throw InputError("{}: results larger than {} MiB are not read", path.string(),
                       max_results_mib);
    }
  }
  return parse_json(text, path.string());
}

Json parse_json(const std::string& text, const std::string& source) {
  // A zero byte is refused here, because the library would take it for the end of the text.
  if (text.find('\0') != std::string::npos) {
    throw InputError("{}: not valid JSON: it holds binary data", source);
  }
  try {
    JsonCollector collector(source);
    std::ignore = nlohmann::json::parse(text, std::ref(collector), /*allow_exceptions=*/true,
                                        /*ignore_comments=*/true);
    return std::move(collector).document();
  } catch (const Json::parse_error& error) {
    throw InputError("{}: not valid JSON: {}", source, describe_syntax_error(error, text));
  } catch (const Json::out_of_range& error) {  // A number that no double can hold.
    throw InputError("{}: not valid JSON: {}", source, reason_of(error));
  }
}

void write_json(std::ostream& out, const Json& json) {
  write_indented(out, json, 0, false);
  out << '\n';
}

// Invalid UTF-8 is replaced and not refused, because paths and names may hold any bytes.
std::string on_one_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string excerpt(const Json& json) {
  constexpr std::size_t longest = 60;
  const std::string text = on_one_line(json);
  return text.size() <= longest ? text : text.substr(0, longest) + "...";
}

}  // namespace subutai::platform
