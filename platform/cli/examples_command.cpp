#include <algorithm>
#include <iostream>
#include <iterator>

#include "io/output_file.hpp"
#include "platform/cli/command.hpp"
#include "platform/cli/resources.hpp"
#include "sim/errors.hpp"

namespace subutai::platform {
namespace {

namespace fs = std::filesystem;

std::string bytes_of(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

int copy_examples(const Arguments& arguments) {
  const fs::path from = shipped_files();
  const fs::path to = arguments.operands.front();
  std::vector<fs::path> files;
  for (const auto& entry :
       fs::recursive_directory_iterator(from, fs::directory_options::follow_directory_symlink)) {
    if (entry.is_regular_file()) files.push_back(entry.path().lexically_relative(from));
  }
  std::ranges::sort(files);

  for (const fs::path& file : files) {
    if (!exists(to / file) || bytes_of(to / file) == bytes_of(from / file)) continue;
    throw InputError("{} differs from the shipped file; move it away or choose another folder",
                     (to / file).string());
  }
  for (const fs::path& file : files) {
    std::error_code error;
    create_directories((to / file).parent_path(), error);
    if (error)
      throw InputError("cannot create {}: {}", (to / file).parent_path().string(), error.message());
    io::OutputFile copy(to / file);
    copy.stream() << bytes_of(from / file);
    copy.commit();
    std::cout << (to / file).string() << '\n';
  }
  return 0;
}

}  // namespace

Command examples_command() {
  return {.name = "examples",
          .usage = "DIR",
          .summary = "Copy the shipped programs, traces and configurations to a folder",
          .options = {},
          .min_operands = 1,
          .max_operands = 1,
          .run = copy_examples};
}

}  // namespace subutai::platform
