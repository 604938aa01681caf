// What the daemon remembers of files and folders, so that it reads each only when its stat changes.
//
// A stat stands for the contents only once the file is older than the clock's grain:
//   1. A file is written, and gets the time T.
//   2. The daemon hashes it.
//   3. It is written again within the same tick, and keeps the time T.
// So a file whose time is not before the tick in which it was read is "unsettled", and is read
// again.
#pragma once

#include "common/unique_fd.h"
#include "engine/source_scan.h"

#include <chrono>
#include <mutex>
#include <optional>
#include <unordered_map>

namespace nvcc_lite {

using FileTime = std::chrono::nanoseconds;

// The clock that stamps files.
FileTime file_clock();

// Waits for the next tick. Files written before the call are older than the result, and files
// written after it are not.
FileTime next_file_tick();

struct FileStat {
  enum class Kind : std::uint8_t { absent, file, folder, link, other };

  Kind kind = Kind::absent;
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::int64_t size = 0;
  FileTime modified{};
  FileTime changed{};

  static FileStat of(const std::string& path);
  static FileStat of_link(const std::string& path);

  bool older_than(FileTime time) const;
  bool operator==(const FileStat&) const = default;
};

// Walks a folder's path once for a run of files in it. Most of a stat's cost is in that walk.
class NearbyStats {
public:
  FileStat of(const std::string& path);

private:
  std::string folder_;
  UniqueFd opened_;
};

struct FileFacts {
  std::string path;
  FileStat stat;
  bool settled = false;
  Digest contents{};
  SourceScan scan{}; // Empty for a tool.
};

// Names are folded to lower case and hashed: the listing can rule a name out, never in.
struct FolderFacts {
  struct Item {
    std::uint32_t name;
    std::uint32_t inode;
    auto operator<=>(const Item&) const = default;
  };

  static std::uint32_t hash_name(std::string_view name);
  bool may_hold(std::uint32_t name) const;

  std::string path;
  FileStat stat;
  bool settled = false;
  bool readable = true;
  std::vector<Item> items{}; // Sorted.
};

class FileTable {
public:
  using File = std::shared_ptr<const FileFacts>;
  using Folder = std::shared_ptr<const FolderFacts>;

  // Both are null for what is not a readable regular file, except that a tool may be a folder
  // from which a compiler chooses: its contents are the names in it. Paths are absolute.
  File source(const std::string& path);
  File tool(const std::string& path);

  // An absent folder is an empty one.
  Folder folder(const std::string& path);

private:
  template <typename Facts>
  using Table = std::unordered_map<std::string, std::shared_ptr<const Facts>>;

  template <typename Facts, typename Fill>
  std::shared_ptr<const Facts> find_or_read(Table<Facts>& table, const std::string& path,
                                            Fill fill);

  std::mutex mutex_;
  Table<FileFacts> sources_;
  Table<FileFacts> tools_;
  Table<FolderFacts> folders_;
};

} // namespace nvcc_lite
