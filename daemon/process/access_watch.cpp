#include "process/access_watch.h"

#include "common/util/files.h"
#include "common/util/paths.h"
#include "common/util/programs.h"
#include "process/change_ledger.h"
#include "process/embedded_library.h"
#include "process/watch_log.h"

#include <cstring>
#include <set>

NVCC_LITE_EMBED(watch_library, NVCC_LITE_WATCH_LIBRARY);

namespace nvcc_lite {
namespace {

using watch_log::Entry;
using watch_log::Use;

FileStat stat_of(const Entry& entry) {
  struct stat status {};
  status.st_mode = entry.mode;
  status.st_dev = entry.device;
  status.st_ino = entry.inode;
  status.st_size = entry.size;
  status.st_mtim = entry.modified;
  status.st_ctim = entry.changed;
  return FileStat::from(status);
}

Access access_of(const Entry& entry, std::string path) {
  const Use use = entry.use;
  Access access{std::move(path)};
  access.looks = {.target = use != Use::link,
                  .contents = use == Use::read || use >= Use::run,
                  .link = use == Use::link,
                  .resolved = use == Use::resolve,
                  .run = use == Use::run || use == Use::started,
                  .loaded = use == Use::load};
  (use == Use::link ? access.link : access.target) = stat_of(entry);
  return access;
}

Words* list_for(Use use, Accesses& accesses) {
  switch (use) {
  case Use::write:
  case Use::update:
    return &accesses.written;
  case Use::variable:
    return &accesses.effects.variables;
  case Use::plugin:
    return &accesses.effects.plugins;
  case Use::clock:
    return &accesses.effects.clock_readers;
  default:
    return nullptr;
  }
}

} // namespace

AccessWatch::AccessWatch() : log_(memory_file()) {
  const watch_log::Header header{true_time(), 0, 0, false, false};
  if (ftruncate(log_.get(), watch_log::capacity) != 0 ||
      pwrite(log_.get(), &header, sizeof header, 0) != sizeof header) {
    throw_errno("the log of file accesses");
  }
}

void AccessWatch::attach_to(Environment& environment) const {
  static const EmbeddedLibrary library({watch_library_begin, watch_library_end});
  const std::string others = environment.get("LD_PRELOAD");
  environment.set("LD_PRELOAD", library.path() + (others.empty() ? "" : ":") + others);
  environment.set(watch_log::variable, path_for_children(log_));
}

Accesses AccessWatch::finish(const std::string& program, const std::string& working_folder) const {
  Accesses accesses;
  watch_log::Header header{};
  if (pread(log_.get(), &header, sizeof header, 0) != sizeof header || header.blind) {
    accesses.unseen = "a tool connected to a server, walked a tree of folders, or opened too much";
    return accesses;
  }
  if (header.write_failed) {
    accesses.unseen = "a tool could not write all of its output";
    return accesses;
  }
  std::string bytes(header.used, '\0');
  if (pread(log_.get(), bytes.data(), bytes.size(), sizeof header) != std::ssize(bytes)) {
    throw_errno("the log of file accesses");
  }
  std::vector<Access> programs{{program, {}, FileStat::of(absolute_in(working_folder, program))}};
  std::set<std::pair<std::uint64_t, std::uint64_t>> reported;
  ChangeLedger ledger;
  Entry entry{};
  for (std::size_t at = 0; at + sizeof entry <= bytes.size(); at += entry.length()) {
    std::memcpy(&entry, &bytes[at], sizeof entry);
    const std::string_view names = std::string_view(bytes).substr(at + sizeof entry);
    const std::string_view folder = names.substr(0, entry.folder_length);
    const std::string_view path = names.substr(folder.size(), entry.path_length);
    Access access =
        access_of(entry, folder.empty() || folder == working_folder ? std::string(path)
                                                                    : absolute_in(folder, path));
    ledger.add(entry.use, access.path, stat_of(entry), entry.checksum);
    if (Words* list = list_for(entry.use, accesses)) {
      append_new(*list, access.path);
      continue;
    }
    if (entry.use > Use::load || has(accesses.written, access.path)) {
      continue;
    }
    if (entry.use == Use::started) {
      reported.emplace(entry.device, entry.inode);
    } else if (entry.use == Use::run && access.target.executable) {
      programs.push_back(access);
    }
    accesses.add(std::move(access));
  }
  accesses.effects.changes = ledger.changes();
  // The shim is static. Nested in a step, it only becomes the next compiler on PATH.
  for (const Access& each : programs) {
    if (!reported.contains({each.target.device, each.target.inode}) &&
        !is_launcher(absolute_in(working_folder, each.path))) {
      accesses.unseen = each.path + " cannot be watched";
    }
  }
  if (accesses.unseen.empty() && header.unaccounted != -1) {
    accesses.unseen = program + " starts a program that cannot be watched";
  }
  return accesses;
}

} // namespace nvcc_lite
