// Works out from a watch's log what a run has left at each path that it changed.
//
// A file is known only if the run emptied it, and was seen to close it. Files are followed by
// inode, as they may be renamed while open. clang's object goes like this:
//
//   created u-1f.o.tmp (inode 7)    moved_from u-1f.o.tmp    moved_to u.o    closed inode 7
//
// and leaves u.o with the checksum that was noted at the close.
#pragma once

#include "process/accesses.h"
#include "process/watch_log.h"

#include <map>
#include <memory>

namespace nvcc_lite {

class ChangeLedger {
public:
  // Takes the log's entries in their order.
  void add(watch_log::Use use, const std::string& path, const FileStat& stat,
           std::uint64_t checksum);

  std::vector<Change> changes() const;

private:
  struct File {
    FileStat stat{}; // When it was opened or, if it is closed, then.
    std::optional<std::uint64_t> checksum{};
    Words mode_setters{};
  };
  struct Name {
    std::string path{};
    std::shared_ptr<File> file{}; // Null if the run has removed it, or has not opened it.
    bool awaits_file = false;     // It is about to be opened, or renamed to.
    bool must_be_new = false;
    std::string doubt{};
  };

  Name& name(const std::string& path);
  std::shared_ptr<File> file(const FileStat& stat) const;
  void check_untouched(const std::string& path, const FileStat& stat);
  void begin(const std::string& path, const FileStat& stat, bool must_be_new);
  void reopen(const std::string& path, const FileStat& stat);
  void remove(const std::string& path, const FileStat& stat);
  void move_to(const std::string& path, const FileStat& stat);

  std::vector<Name> names_; // In the order of their first change.
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::shared_ptr<File>> by_inode_;
};

} // namespace nvcc_lite
