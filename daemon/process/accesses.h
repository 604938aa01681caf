// The files that a program and its children read, looked for and wrote.
#pragma once

#include "base/file_stat.h"
#include "common/util/text.h"

#include <map>
#include <optional>
#include <tuple>

namespace nvcc_lite {

// What was asked of a path. Every look also tells what kind of thing is there, if any.
struct Looks {
  bool target = false;   // Links were followed.
  bool contents = false; // Of a file, or the names in a folder.
  bool link = false;     // Whether the path is a link, and its text.
  bool resolved = false; // Its name without links.
  bool run = false;
  bool loaded = false; // By the loader: a shared library, or the program itself.
  bool dated = false;  // Its time counts too. No watch can tell that.

  Looks operator|(const Looks& more) const {
    return {target || more.target,     contents || more.contents, link || more.link,
            resolved || more.resolved, run || more.run,           loaded || more.loaded,
            dated || more.dated};
  }
  bool operator==(const Looks&) const = default;
  static auto fields(auto& s) {
    return std::tie(s.target, s.contents, s.link, s.resolved, s.run, s.loaded, s.dated);
  }
};

inline constexpr Looks reading{.target = true, .contents = true};

struct Access {
  std::string path; // As it was spelled; a relative one is from the folder where the run began.
  Looks looks{};
  FileStat target{}; // Both as they were just before the look.
  FileStat link{};

  // Looks at the path now.
  static Access of(std::string path, Looks looks, std::string_view folder);
  bool found_nothing() const { return target == FileStat() && link == FileStat(); }
  bool agrees_with(const Access& other) const;
};

// What a run has left at a path that it wrote to or removed.
struct Change {
  std::string path{};
  std::optional<std::uint64_t> checksum{}; // Of the file that it wrote. Nothing if it left none.
  bool must_be_new = false;                // Its open would have failed had the file been there.
  Words mode_setters{};                    // The programs that chose its mode.
  std::string doubt{}; // Why writing or removing the file again would not do the same.

  bool has_left(std::string_view bytes) const;
};

// What a run did besides reading and writing. It matters only where the tools are not known.
struct SideEffects {
  std::vector<Change> changes{}; // Complete only under watch_log::changes_variable.
  Words variables{};             // The names of those that were asked for.
  Words clock_readers{};
  Words plugins{}; // Libraries that a program loaded after its start.
};

struct Accesses {
  std::map<std::string, Access, std::less<>> looked{}; // But for what the run had written itself.
  Words written{};                                     // But for logs, which are opened to append.
  std::string unseen{};                                // Why the account is incomplete, if it is.
  Words unsteady{}; // The paths at which two looks found different things.

  SideEffects effects{};

  void add(Access access);
  void add(const Accesses& more);
  // Whether every look would find the same again, and each file read is older than `time`.
  bool still_true(std::string_view folder, FileTime time) const;
};

} // namespace nvcc_lite
