#include "common/paths.h"

#include "common/files.h"
#include "common/protocol.h"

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

std::string private_folder(const std::string& parent) {
  std::string folder = parent + "/nvcc-lite-" + std::to_string(geteuid());
  struct stat status {};
  if (lstat(folder.c_str(), &status) != 0) {
    make_folders(parent);
    if ((mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) ||
        lstat(folder.c_str(), &status) != 0) {
      throw_errno(folder);
    }
  }
  if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & 077) != 0) {
    throw std::runtime_error(folder + " is not a private folder of this user (remove it)");
  }
  return folder;
}

DaemonAddress::DaemonAddress(const Settings& settings) {
  if (settings.cache_dir.empty()) {
    throw std::runtime_error("there is no cache folder (set NVCC_LITE_DIR or HOME)");
  }
  const auto hash = [](const std::string& text) {
    return std::to_string(std::hash<std::string>()(text) >> 24);
  };
  const std::string cache =
      settings.cache_dir + '\n' + std::string(protocol_version) + '\n' + file_system_identity();
  const std::string base = private_folder(settings.runtime_dir) + '/' + hash(cache);
  socket = base + '-' + hash(privilege_identity()) + ".sock";
  lock = base + ".lock";
}

std::vector<std::string> DaemonAddress::all_sockets() const {
  std::vector<std::string> sockets{socket};
  for (const auto& item : std::filesystem::directory_iterator(folder_of(socket))) {
    if (item.path().native().starts_with(socket.substr(0, socket.rfind('-') + 1))) {
      append_new(sockets, item.path().native());
    }
  }
  return sockets;
}

std::string daemon_executable() {
  const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe");
  return self.parent_path().parent_path() / NVCC_LITE_DAEMON_DIR / "nvcc-lited";
}

} // namespace nvcc_lite
