#include "engine/inputs/file_table.h"

#include "common/util/files.h"
#include "common/util/paths.h"
#include "common/util/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <system_error>

namespace nvcc_lite {
namespace {

constexpr std::size_t max_table_size = 60'000;

Digest hash_in_pieces(const std::string& path) {
  const UniqueFd file = open_file(path, O_RDONLY);
  Hasher hasher;
  std::array<char, 64 << 10> buffer; // Filled by read.
  for (ssize_t count = 0; (count = read(file.get(), buffer.data(), buffer.size())) != 0;) {
    if (count < 0) {
      throw_errno(path);
    }
    hasher.update(std::string_view(buffer.data(), count));
  }
  return hasher.digest();
}

} // namespace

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
  if (stat.kind == FileStat::Kind::absent) {
    return facts; // These are many, and cost nothing to learn again.
  }
  const std::lock_guard lock(mutex_);
  if (table.size() >= max_table_size) {
    table.clear();
  }
  return table[path] = std::move(facts);
}

FileTable::File FileTable::file(const std::string& path) {
  return find_or_read(files_, path, [this](FileFacts& facts) {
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
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(
        facts.stat.kind == FileStat::Kind::folder ? opendir(facts.path.c_str()) : nullptr,
        closedir);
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
