#include "engine/observation.h"

#include "common/paths.h"

#include <map>
#include <set>
#include <unordered_set>

namespace nvcc_lite {
namespace {

class Observer {
public:
  Observer(Snapshot snapshot, const HeaderSearch& search, FileTable& files)
      : search_(search), files_(files), explained_(snapshot.sources.size()) {
    result_.snapshot = std::move(snapshot);
    const auto& sources = result_.snapshot.sources;
    for (std::size_t index = 0; index < sources.size(); ++index) {
      by_identity_.emplace(std::pair(sources[index]->stat.device, sources[index]->stat.inode),
                           index);
      by_path_.emplace(sources[index]->path, index);
    }
    for (const std::string& folder : search.folders) {
      search_folders_.push_back(&node(absolute_in(folder, "")));
    }
  }

  Observation run() {
    Snapshot& snapshot = result_.snapshot;
    for (const std::string& name : search_.forced) {
      look_everywhere(name, &node(absolute_in(search_.working_folder, "")), true);
    }
    for (const FileTable::File& source : snapshot.sources) {
      Node& beside = node(std::string(folder_of(source->path)));
      for (const HeaderName& header : source->scan.headers) {
        look_everywhere(header.name, header.quoted ? &beside : nullptr,
                        source == snapshot.sources[0]);
      }
      for (const std::string& name : source->scan.computed_include ? search_.computed : Words()) {
        look_everywhere(name, &beside, false);
      }
    }
    // The compiler includes some headers by itself.
    for (const std::string& name : search_.computed) {
      look_everywhere(name, nullptr, false);
    }
    for (std::size_t index = 1; index < snapshot.sources.size(); ++index) {
      const FileStat& stat = snapshot.sources[index]->stat;
      if (!explained_[by_identity_.at({stat.device, stat.inode})]) {
        result_.unexplained.push_back(snapshot.sources[index]->path);
      }
    }
    std::ranges::sort(snapshot.names);
    snapshot.names.erase(std::unique(snapshot.names.begin(), snapshot.names.end()),
                         snapshot.names.end());
    snapshot.names.shrink_to_fit();
    result_.digest = hasher_.digest();
    return std::move(result_);
  }

private:
  struct Node {
    std::string path; // With its final slash.
    FileTable::Folder facts;
  };

  Node& node(const std::string& path) {
    const auto [found, added] = nodes_.try_emplace(path);
    if (added) {
      found->second = {path, files_.folder(path)};
      result_.snapshot.folders.push_back(found->second.facts);
    }
    return found->second;
  }

  // Only a header that the source or the command line names can come precompiled.
  void look_everywhere(const std::string& name, Node* beside, bool may_be_precompiled) {
    std::vector<Node*> folders;
    if (beside != nullptr) {
      folders.push_back(beside);
    }
    if (searched_.insert(name).second && !name.starts_with('/')) {
      append(folders, search_folders_);
    }
    if (name.starts_with('/')) {
      folders = {&node("/")};
    }
    for (Node* folder : folders) {
      note(find(*folder, name));
      for (const char* suffix : {".gch", ".pch"}) {
        if (const auto found = may_be_precompiled ? find(*folder, name + suffix) : std::nullopt) {
          hasher_.update_field(suffix);
          result_.precompiled_header = folder->path + name + suffix;
        }
      }
    }
  }

  std::optional<FileStat> find(Node& start, std::string_view name) {
    Node* folder = &start;
    for (;;) {
      name.remove_prefix(std::min(name.find_first_not_of('/'), name.size()));
      const std::string_view component = name.substr(0, name.find('/'));
      const std::uint32_t hash = FolderFacts::hash_name(component);
      std::vector<std::uint32_t>& names = result_.snapshot.names;
      if (names.empty() || names.back() != hash) {
        names.push_back(hash);
      }
      if (!folder->facts->may_hold(hash)) {
        return std::nullopt;
      }
      std::string path = folder->path + std::string(component);
      if (component.size() == name.size()) {
        return examine(path, folder->facts->readable);
      }
      folder = &node(path + '/');
      name.remove_prefix(component.size());
    }
  }

  std::optional<FileStat> examine(const std::string& path, bool listed) {
    if (const auto known = by_path_.find(path); known != by_path_.end()) {
      return result_.snapshot.sources[known->second]->stat;
    }
    FileStat stat = FileStat::of_link(path);
    if (stat.kind == FileStat::Kind::link || !listed) {
      stat = FileStat::of(path);
      result_.snapshot.others.emplace_back(path, stat);
    }
    return stat.kind == FileStat::Kind::absent ? std::nullopt : std::optional(stat);
  }

  void note(const std::optional<FileStat>& found) {
    ++lookups_;
    if (!found || found->kind == FileStat::Kind::folder) {
      return;
    }
    hasher_.update(lookups_);
    if (const auto own = by_identity_.find({found->device, found->inode});
        own != by_identity_.end()) {
      explained_[own->second] = true;
      hasher_.update(own->second + 1);
    } else {
      hasher_.update(std::uint64_t{0});
      if (!result_.newest || result_.newest->changed < found->changed) {
        result_.newest = found;
      }
    }
  }

  const HeaderSearch& search_;
  FileTable& files_;
  Observation result_;
  Hasher hasher_;
  std::uint64_t lookups_ = 0;
  std::vector<bool> explained_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::size_t> by_identity_;
  std::unordered_map<std::string_view, std::size_t> by_path_;
  std::unordered_map<std::string, Node> nodes_;
  std::vector<Node*> search_folders_;
  std::unordered_set<std::string> searched_;
};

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

bool Snapshot::holds(FileTable& files) const {
  const auto unchanged = [](const auto& facts) {
    return facts->settled && FileStat::of(facts->path) == facts->stat;
  };
  NearbyStats nearby;
  const auto same_source = [&](const FileTable::File& file) {
    return file->settled && nearby.of(file->path) == file->stat;
  };
  return std::ranges::all_of(sources, same_source) && std::ranges::all_of(tools, unchanged) &&
         std::ranges::all_of(folders,
                             [&](const FileTable::Folder& folder) {
                               return unchanged(folder) ||
                                      same_for(*folder, *files.folder(folder->path), names);
                             }) &&
         std::ranges::all_of(
             others, [](const auto& other) { return FileStat::of(other.first) == other.second; });
}

Observation observe_lookups(Snapshot snapshot, const HeaderSearch& search, FileTable& files) {
  return Observer(std::move(snapshot), search, files).run();
}

} // namespace nvcc_lite
