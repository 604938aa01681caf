// Looks for every header name of a unit in every folder of its search, and sums up what is there.
//
// A compiler does not say where it looked in vain. So each name is tried in all the folders, in no
// order, and each find is noted as "the unit's Nth file" or "another file". If the files' contents
// and this sum are as before, the compiler would read the same files again, in any checkout.
#pragma once

#include "common/text.h"
#include "engine/file_table.h"

namespace nvcc_lite {

// Enough to tell with one stat for each file and folder that an observation still holds.
struct Snapshot {
  std::vector<FileTable::File> sources{};
  std::vector<FileTable::File> tools{};
  std::vector<FileTable::Folder> folders{};
  std::vector<std::pair<std::string, FileStat>> others{}; // Finds that no listing vouches for.
  std::vector<std::uint32_t> names{}; // Sorted hashes of the path components that were looked for.

  bool holds(FileTable& files) const;
};

struct HeaderSearch {
  std::string working_folder;
  Words folders; // Absolute.
  Words forced;
  Words computed;
};

struct Observation {
  Digest digest{};
  Snapshot snapshot{};
  Words unexplained{};              // The unit's headers that no lookup found.
  std::optional<FileStat> newest{}; // Of the other files that were found.
  std::optional<std::string> precompiled_header{};
};

// `snapshot` comes with its sources and tools filled in.
Observation observe_lookups(Snapshot snapshot, const HeaderSearch& search, FileTable& files);

} // namespace nvcc_lite
