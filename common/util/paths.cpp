#include "common/util/paths.h"

#include "common/util/files.h"
#include "common/util/text.h"

#include <sys/stat.h>

#include <cerrno>
#include <filesystem>

namespace nvcc_lite {

std::string_view file_name(std::string_view path) {
  return path.substr(folder_of(path).size());
}

std::string_view folder_of(std::string_view path) {
  return path.substr(0, path.rfind('/') + 1);
}

std::string_view extension_of(std::string_view path) {
  const std::string_view name = file_name(path);
  return name.substr(std::min(name.rfind('.'), name.size()));
}

std::string_view without_extension(std::string_view path) {
  return path.substr(0, path.size() - extension_of(path).size());
}

std::string absolute_in(std::string_view folder, std::string_view path) {
  if (path.starts_with('/')) {
    return std::string(path);
  }
  return std::string(folder).append(folder.ends_with('/') ? "" : "/").append(path);
}

bool is_within(std::string_view path, std::string_view folder) {
  folder = folder.substr(0, folder.find_last_not_of('/') + 1);
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

std::string normal_path(std::string_view folder, std::string_view path) {
  return std::filesystem::path(absolute_in(folder, path)).lexically_normal();
}

std::optional<std::string> real_path(const std::string& path) {
  std::error_code error;
  std::string real = std::filesystem::canonical(path, error);
  return error ? std::nullopt : std::optional(std::move(real));
}

std::optional<std::string> find_upward(std::string folder, std::string_view name) {
  for (;;) {
    if (std::string path = folder + '/' + std::string(name); access(path.c_str(), F_OK) == 0) {
      return path;
    }
    const std::size_t slash = folder.rfind('/');
    if (slash == std::string::npos) {
      return std::nullopt;
    }
    folder.resize(slash);
  }
}

} // namespace nvcc_lite
