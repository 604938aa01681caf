#include "engine/inputs/snapshot.h"

#include "common/util/paths.h"

#include <fcntl.h>

namespace nvcc_lite {
namespace {

// A build folder gains files all the time. That matters only if one has a name that was looked for.
bool same_for(const FolderFacts& before, const FolderFacts& now,
              const std::vector<std::uint32_t>& names) {
  std::vector<FolderFacts::Item> changes;
  std::ranges::set_symmetric_difference(before.items, now.items, std::back_inserter(changes));
  return before.readable == now.readable &&
         std::ranges::none_of(changes, [&](const FolderFacts::Item& item) {
           return std::ranges::binary_search(names, item.name);
         });
}

} // namespace

void Snapshot::finish() {
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  names.shrink_to_fit();
  std::ranges::sort(files, {}, [](const auto& file) { return folder_of(file.facts->path); });
  files.shrink_to_fit();
}

bool Snapshot::holds(FileTable& table) const {
  NearbyStats nearby;
  const auto same_file = [&](const File& file) {
    return file.facts->settled &&
           nearby.of(file.facts->path, file.is_no_link ? AT_SYMLINK_NOFOLLOW : 0) ==
               file.facts->stat;
  };
  const auto same_folder = [&](const FileTable::Folder& folder) {
    return (folder->settled && FileStat::of(folder->path) == folder->stat) ||
           same_for(*folder, *table.folder(folder->path), names);
  };
  const auto same_look = [](const Access& then) {
    return then.agrees_with(Access::of(then.path, then.looks, "/"));
  };
  return std::ranges::all_of(files, same_file) && std::ranges::all_of(folders, same_folder) &&
         std::ranges::all_of(others, same_look);
}

} // namespace nvcc_lite
