#include "engine/file_table.h"

#include "common/files.h"
#include "common/paths.h"
#include "common/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <system_error>
#include <thread>

namespace nvcc_lite {
namespace {

constexpr std::size_t max_table_size = 60'000;
constexpr std::size_t max_source_bytes = 512 << 20;

FileTime to_time(const timespec& time) {
  return std::chrono::seconds(time.tv_sec) + FileTime(time.tv_nsec);
}

FileStat stat_with(int folder, const char* path, int flags) {
  using Kind = FileStat::Kind;
  struct stat status {};
  if (fstatat(folder, path, &status, flags) != 0) {
    return {};
  }
  const Kind kind = S_ISREG(status.st_mode)   ? Kind::file
                    : S_ISDIR(status.st_mode) ? Kind::folder
                    : S_ISLNK(status.st_mode) ? Kind::link
                                              : Kind::other;
  return {kind,           status.st_dev,           status.st_ino,
          status.st_size, to_time(status.st_mtim), to_time(status.st_ctim)};
}

Digest hash_in_pieces(const std::string& path) {
  const UniqueFd file = open_file(path, O_RDONLY);
  Hasher hasher;
  std::string buffer(256 << 10, '\0');
  for (ssize_t count = 0; (count = read(file.get(), buffer.data(), buffer.size())) != 0;) {
    if (count < 0) {
      throw_errno(path);
    }
    hasher.update(std::string_view(buffer).substr(0, count));
  }
  return hasher.digest();
}

} // namespace

FileTime file_clock() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return to_time(now);
}

FileTime next_file_tick() {
  const FileTime now = std::chrono::system_clock::now().time_since_epoch();
  // The bound is for a clock that is set back meanwhile.
  for (int tries = 0; file_clock() <= now && tries < 50; ++tries) {
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
  return file_clock();
}

FileStat FileStat::of(const std::string& path) {
  return stat_with(AT_FDCWD, path.c_str(), 0);
}

FileStat FileStat::of_link(const std::string& path) {
  return stat_with(AT_FDCWD, path.c_str(), AT_SYMLINK_NOFOLLOW);
}

FileStat NearbyStats::of(const std::string& path) {
  if (folder_of(path) != folder_) {
    folder_ = folder_of(path);
    opened_ = UniqueFd(open(folder_.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  }
  return opened_ ? stat_with(opened_.get(), &path[folder_.size()], 0) : FileStat::of(path);
}

bool FileStat::older_than(FileTime time) const {
  // Whole seconds are the mark of a file system that keeps nothing finer.
  const bool coarse = changed % std::chrono::seconds(1) == FileTime::zero();
  return changed + std::chrono::seconds(coarse ? 2 : 0) < time;
}

std::uint32_t FolderFacts::hash_name(std::string_view name) {
  std::uint32_t hash = 2166136261U;
  for (const char c : name) {
    hash = (hash ^ (static_cast<unsigned char>(c) | 0x20U)) * 16777619U;
  }
  return hash;
}

bool FolderFacts::may_hold(std::uint32_t name) const {
  return !readable || std::ranges::binary_search(items, name, {}, &Item::name);
}

template <typename Facts, typename Fill>
std::shared_ptr<const Facts> FileTable::find_or_read(Table<Facts>& table, const std::string& path,
                                                     Fill fill) {
  const FileTime started = file_clock();
  const FileStat stat = FileStat::of(path);
  {
    const std::lock_guard lock(mutex_);
    const auto found = table.find(path);
    if (found != table.end() && found->second->settled && found->second->stat == stat) {
      return found->second;
    }
  }
  auto facts = std::make_shared<Facts>(Facts{path, stat, stat.older_than(started)});
  try {
    if (!fill(*facts)) {
      return nullptr;
    }
  } catch (const std::system_error&) {
    return nullptr;
  }
  // A write during the read shows in the time, which callers compare with their compile's start.
  if (const FileStat after = FileStat::of(path); after != stat) {
    facts->stat = after;
    facts->settled = false;
  }
  const std::lock_guard lock(mutex_);
  if (table.size() >= max_table_size) {
    table.clear();
  }
  return table[path] = std::move(facts);
}

FileTable::File FileTable::source(const std::string& path) {
  return find_or_read(sources_, path, [](FileFacts& facts) {
    auto text = facts.stat.kind == FileStat::Kind::file ? read_file(facts.path, max_source_bytes)
                                                        : std::nullopt;
    if (text) {
      facts.contents = Digest::of(*text);
      facts.scan = scan_source(std::move(*text));
    }
    return text.has_value();
  });
}

FileTable::File FileTable::tool(const std::string& path) {
  return find_or_read(tools_, path, [this](FileFacts& facts) {
    if (facts.stat.kind == FileStat::Kind::folder) {
      Hasher names;
      for (const FolderFacts::Item& item : folder(facts.path)->items) {
        names.update(item.name);
      }
      facts.contents = names.digest();
      return true;
    }
    const bool regular = facts.stat.kind == FileStat::Kind::file;
    facts.contents = regular ? hash_in_pieces(facts.path) : Digest{};
    return regular;
  });
}

FileTable::Folder FileTable::folder(const std::string& path) {
  return find_or_read(folders_, path, [](FolderFacts& facts) {
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(facts.path.c_str()), closedir);
    facts.readable = folder || facts.stat.kind != FileStat::Kind::folder;
    while (const dirent* item = folder ? readdir(folder.get()) : nullptr) {
      facts.items.push_back(
          {FolderFacts::hash_name(item->d_name), static_cast<std::uint32_t>(item->d_ino)});
    }
    std::ranges::sort(facts.items);
    return true;
  });
}

} // namespace nvcc_lite
