#include "platform/cli/operands.hpp"

#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "io/text_input.hpp"
#include "sim/errors.hpp"
#include "sw_stack/linux/linux_process.hpp"

namespace subutai::platform {
namespace {

namespace fs = std::filesystem;

enum class Content : std::uint8_t { Elf, Json, Script, Other };

/// A pipe is not looked at, since that would use up its start. A file that cannot be read is left
/// to the trace reader, which says why.
Content content_of(const std::string& path) {
  const auto start_of = [](const std::unique_ptr<io::ByteSource>& source) {
    std::string start(4096, '\0');
    start.resize(source->read(start.data(), start.size()));
    return start;
  };
  if (!io::can_be_read_twice(path)) return Content::Other;
  try {
    if (start_of(io::open_bytes(path)).starts_with("\177ELF")) return Content::Elf;
    const std::string text = start_of(io::open_text(path));
    if (text.find("subutai-trace") != std::string::npos && text.starts_with('#'))
      return Content::Other;
    if (text.starts_with("#!")) return Content::Script;
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    return first != std::string::npos && std::string_view("{[/").find(text[first]) != text.npos
               ? Content::Json
               : Content::Other;
  } catch (const InputError&) {
    return Content::Other;
  }
}

bool is_present(const fs::path& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable);
}

Operand read_operand(const std::string& path) {
  const Content content = content_of(path);
  if (content == Content::Elf) return ProgramDescription{{.program = path}};
  if (content == Content::Script)
    throw InputError("{} is a script, which cannot be executed here; name the program that it runs",
                     path);
  const bool is_json_stream = !io::can_be_read_twice(path) && boost::iends_with(path, ".json");
  if (content != Content::Json && !is_json_stream) return TraceFile{path};
  Json json = read_json(path);
  if (is_program_file(json)) return parse_program_file(json, path);
  return JsonFile{path, std::move(json)};
}

/// The host's PATH is not searched, since its programs are for another machine.
std::string find_program(const std::string& name, const Arguments& arguments) {
  if (name.find('/') != std::string::npos || is_present(name)) return name;
  const fs::path sysroot = arguments.text("sysroot").value_or(guest::Invocation{}.sysroot);
  for (const char* folder : {"usr/local/bin", "usr/bin", "bin"}) {
    if (is_present(sysroot / folder / name)) return sysroot / folder / name;
  }
  throw InputError(
      "cannot read {}: there is no such file here, nor in usr/bin or bin of the sysroot {}; a "
      "program must be built for riscv64, as by riscv64-linux-gnu-gcc",
      name, sysroot.string());
}

void check_folder(const std::string& path, std::string_view place) {
  std::error_code unreadable;
  if (!fs::is_directory(path, unreadable))
    throw InputError("{}: there is no folder '{}'", place, path);
}

void apply_options(const Arguments& arguments, ProgramDescription& program) {
  guest::Invocation& invocation = program.invocation;
  invocation.sysroot = arguments.text("sysroot").value_or(invocation.sysroot);
  for (const std::string& assignment : arguments.all("env"))
    set_variable(invocation, assignment, "--env");
  if (arguments.has("stdin")) program.input = arguments.text("stdin");
  if (arguments.has("stdout")) program.output = arguments.text("stdout");
  if (arguments.has("stderr")) program.errors = arguments.text("stderr");
  if (arguments.has("strace")) invocation.system_call_log = STDERR_FILENO;
  invocation.private_files = arguments.has("private-files");

  // The default sysroot may be missing, because a static program needs none.
  if (invocation.sysroot != guest::Invocation{}.sysroot)
    check_folder(invocation.sysroot, "the sysroot of " + invocation.program);
  check_folder(invocation.folder, "the working folder of " + invocation.program);
  if (!invocation.root.empty()) check_folder(invocation.root, "the root of " + invocation.program);
  guest::check_program(invocation);
}

void refuse_program_options(const Arguments& arguments) {
  for (const Option& option : with_program_options()) {
    if (arguments.has(option.name))
      throw InputError("--{} is for programs, and none is given", option.name);
  }
}

}  // namespace

Option sysroot_option() {
  return {"sysroot", "DIR",
          "Where a program's loader and libraries are; by default " + guest::Invocation{}.sysroot};
}

std::vector<Option> with_program_options(std::vector<Option> own) {
  own.push_back(sysroot_option());
  own.push_back({"env", "NAME=VALUE", "Give a program this variable; it has none of ours", true});
  own.push_back({"stdin", "FILE", "Read a program's standard input from this file"});
  own.push_back({"stdout", "FILE", "Write its standard output to this file"});
  own.push_back({"stderr", "FILE", "Write its standard error to this file"});
  own.push_back({"strace", "", "Log its system calls to our standard error"});
  return own;
}

std::vector<Operand> read_operands(const Arguments& arguments) {
  const std::vector<std::string>& words = arguments.operands;
  std::vector<Operand> operands;
  bool any_program = false;
  for (std::size_t position = 0; position < words.size(); ++position) {
    const std::string& word = words[position];
    const bool takes_arguments = position == arguments.first_after_dashes;
    if (any_program && !takes_arguments && !is_present(word)) {
      throw InputError(
          "cannot read {}: there is no such file; to give a program arguments, write -- PROGRAM "
          "ARG...",
          word);
    }
    operands.push_back(read_operand(takes_arguments ? find_program(word, arguments) : word));
    auto* const program = std::get_if<ProgramDescription>(&operands.back());
    if (program == nullptr) continue;
    any_program = true;
    for (; takes_arguments && position + 1 < words.size(); ++position)
      program->invocation.arguments.push_back(words[position + 1]);
    apply_options(arguments, *program);
  }
  if (!any_program) refuse_program_options(arguments);
  return operands;
}

}  // namespace subutai::platform
