#include "common/util/programs.h"

#include "common/util/files.h"
#include "common/util/paths.h"
#include "common/util/text.h"

#include <sys/stat.h>

#include <array>
#include <climits>

namespace nvcc_lite {
namespace {

bool is_executable(const std::string& path) {
  return is_regular_file(path) && access(path.c_str(), X_OK) == 0;
}

// A hard link or a copy under a compiler's name has no link to follow.
bool is_this_program(const std::string& path) {
  struct stat self {};
  struct stat other {};
  return stat("/proc/self/exe", &self) == 0 && stat(path.c_str(), &other) == 0 &&
         self.st_dev == other.st_dev && self.st_ino == other.st_ino;
}

} // namespace

bool is_launcher(const std::string& path) {
  std::string current = path;
  std::array<char, PATH_MAX> target; // Filled by readlink.
  for (int depth = 0; depth < 40; ++depth) {
    const ssize_t length = readlink(current.c_str(), target.data(), target.size());
    if (length < 0) {
      break;
    }
    current = absolute_in(folder_of(current), {target.data(), static_cast<std::size_t>(length)});
  }
  return is_one_of(file_name(current), {"nvcc-lite", "ccache"}) || is_this_program(path);
}

bool names_this_program(std::string_view name, std::string_view search_path) {
  for (const std::string& folder : contains(name, "/") ? Words{"."} : split(search_path, ":")) {
    if (const std::string path = absolute_in(folder, name); is_executable(path)) {
      return is_this_program(path);
    }
  }
  return false;
}

std::optional<std::string> find_program(std::string_view name, std::string_view search_path,
                                        std::string_view folder) {
  if (contains(name, "/")) {
    std::string path = absolute_in(folder, name);
    if (!is_executable(path)) {
      return std::nullopt;
    }
    if (!is_launcher(path)) {
      return path;
    }
  }
  for (std::size_t start = 0; start <= search_path.size();) {
    const std::size_t end = std::min(search_path.find(':', start), search_path.size());
    std::string path =
        absolute_in(absolute_in(folder, search_path.substr(start, end - start)), file_name(name));
    if (is_executable(path) && !is_launcher(path)) {
      return path;
    }
    start = end + 1;
  }
  return std::nullopt;
}

} // namespace nvcc_lite
