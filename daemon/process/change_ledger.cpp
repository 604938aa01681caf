#include "process/change_ledger.h"

namespace nvcc_lite {

using watch_log::Use;

ChangeLedger::Name& ChangeLedger::name(const std::string& path) {
  const auto found = std::ranges::find(names_, path, &Name::path);
  return found == names_.end() ? names_.emplace_back(Name{path}) : *found;
}

std::shared_ptr<ChangeLedger::File> ChangeLedger::file(const FileStat& stat) const {
  const auto found = by_inode_.find({stat.device, stat.inode});
  return found == by_inode_.end() ? nullptr : found->second;
}

// One tool may make its output from another's, as objcopy does with the assembler's.
void ChangeLedger::check_untouched(const std::string& path, const FileStat& stat) {
  const auto own = std::ranges::find(names_, path, &Name::path);
  if (own == names_.end() || !own->file) {
    return;
  }
  const File& known = *own->file;
  if (known.checksum ? known.stat != stat : known.stat.inode != stat.inode) {
    own->doubt = "was changed by another program";
  }
}

void ChangeLedger::begin(const std::string& path, const FileStat& stat, bool must_be_new) {
  Name& own = name(path);
  // Emptying a file does not change its mode.
  const bool is_same = own.file && own.file == file(stat);
  own.file = std::make_shared<File>(File{stat, {}, is_same ? own.file->mode_setters : Words()});
  own.awaits_file = false;
  own.must_be_new |= must_be_new;
  by_inode_[{stat.device, stat.inode}] = own.file;
}

void ChangeLedger::reopen(const std::string& path, const FileStat& stat) {
  check_untouched(path, stat);
  if (Name& own = name(path); own.file) {
    own.file->checksum.reset();
  } else {
    own.doubt = "is added to or updated, and not written anew";
  }
}

void ChangeLedger::remove(const std::string& path, const FileStat& stat) {
  Name& own = name(path);
  own.file = nullptr;
  if (stat.kind == FileStat::Kind::folder) {
    own.doubt = "is a folder";
  }
}

void ChangeLedger::move_to(const std::string& path, const FileStat& stat) {
  Name& own = name(path);
  own.file = file(stat);
  own.awaits_file = false;
  if (own.file) {
    own.file->stat = stat; // A rename changes the ctime.
  } else {
    own.doubt = "is renamed from a file that the call did not write";
  }
}

void ChangeLedger::add(Use use, const std::string& path, const FileStat& stat,
                       std::uint64_t checksum) {
  switch (use) {
  case Use::read:
    check_untouched(path, stat);
    break;
  case Use::write:
    name(path).awaits_file = true;
    break;
  case Use::emptied:
  case Use::created:
    begin(path, stat, use == Use::created);
    break;
  case Use::update:
  case Use::append:
    reopen(path, stat);
    break;
  case Use::moved_from:
  case Use::remove:
    remove(path, stat);
    break;
  case Use::moved_to:
    move_to(path, stat);
    break;
  case Use::altered:
    name(path).doubt = "is made or changed in another way than by writing";
    break;
  case Use::closed:
    if (const auto own = file(stat)) {
      own->stat = stat;
      own->checksum = checksum;
    }
    break;
  case Use::mode_set:
    if (const auto own = file(stat)) {
      append_new(own->mode_setters, path);
    }
    break;
  default:
    break;
  }
}

std::vector<Change> ChangeLedger::changes() const {
  std::vector<Change> changes;
  for (const Name& own : names_) {
    Change change{.path = own.path, .must_be_new = own.must_be_new, .doubt = own.doubt};
    if (own.file) {
      change.checksum = own.file->checksum;
      change.mode_setters = own.file->mode_setters;
    }
    if (change.doubt.empty() && own.awaits_file) {
      change.doubt = "could not be opened";
    } else if (change.doubt.empty() && own.file && !change.checksum) {
      change.doubt = "was not seen to be closed";
    }
    changes.push_back(std::move(change));
  }
  return changes;
}

} // namespace nvcc_lite
