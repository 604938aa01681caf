// Where things are: operations on path strings, the cache's layout and the daemon's address.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nvcc_lite {

struct Settings;

// These keep a path's spelling, since compilers write it into their outputs.
std::string_view file_name(std::string_view path);
std::string_view folder_of(std::string_view path); // With its final slash; empty for a bare name.
std::string_view extension_of(std::string_view path);
std::string_view without_extension(std::string_view path);
std::string absolute_in(std::string_view folder, std::string_view path);

bool is_within(std::string_view path, std::string_view folder); // Or is that folder.
std::string normal_path(std::string_view folder, std::string_view path);
std::optional<std::string> real_path(const std::string& path);
std::optional<std::string> find_upward(std::string folder, std::string_view name);

// Everything is below one versioned folder, so another tool can share the cache folder.
struct CacheLayout {
  explicit CacheLayout(const std::string& cache_dir) : root(cache_dir + "/lite-1") {}

  std::string entries() const { return root + "/entries"; }
  std::string counters() const { return root + "/counters.json"; }
  std::string usage() const { return root + "/usage.json"; }
  std::string journal() const { return root + "/journal.jsonl"; }
  std::string log() const { return root + "/daemon.log"; }
  std::string lock() const { return root + "/lock"; }

  std::string root;
};

// Makes `parent`/nvcc-lite-UID, and throws unless only this user can enter it.
std::string private_folder(const std::string& parent);

// One daemon serves one user, cache folder and version, and callers that it can stand in for.
struct DaemonAddress {
  explicit DaemonAddress(const Settings& settings);

  // This socket, and then those of the daemons that serve the same cache to other callers.
  std::vector<std::string> all_sockets() const;

  std::string socket;
  std::string lock; // Held to make or remove the socket.
};

std::string daemon_executable();

} // namespace nvcc_lite
