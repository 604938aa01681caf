#include "engine/inputs/input_log.h"

#include "common/util/paths.h"
#include "common/util/programs.h"
#include "process/launcher.h"

#include <set>

namespace nvcc_lite {
namespace {

bool is_callers_own(std::string_view path) {
  return starts_with_any(path, {"/dev/stdin", "/dev/fd/", "/proc/self/fd/"}) &&
         !path.starts_with(step_folder);
}

bool is_kernels(std::string_view path) {
  return is_within(path, "/proc") || is_within(path, "/sys") || is_within(path, "/dev/pts") ||
         is_one_of(path, {"/dev/null", "/dev/tty", "/dev/random", "/dev/urandom"});
}

} // namespace

void InputLog::begin() {
  if (started_ == FileTime()) {
    started_ = true_time();
  }
}

Result<Accesses> InputLog::inputs_among(Accesses accesses, std::string_view scratch) const {
  if (!accesses.unseen.empty()) {
    return Failure{Bypass::hidden_input, accesses.unseen};
  }
  for (const auto& [path, access] : accesses.looked) {
    if (access.looks.contents &&
        (is_callers_own(path) ||
         (access.target.kind == FileStat::Kind::other && !is_kernels(path)))) {
      return Failure{Bypass::hidden_input, path + " is not a regular file"};
    }
  }
  const auto is_ours = [&](std::string_view path) {
    return is_within(path, scratch) || is_kernels(path);
  };
  std::erase_if(accesses.looked, [&](const auto& entry) { return is_ours(entry.first); });
  std::erase_if(accesses.written, is_ours);
  std::erase_if(accesses.unsteady, is_ours);
  std::erase_if(accesses.effects.changes,
                [&](const Change& change) { return is_within(change.path, scratch); });
  return accesses;
}

void InputLog::add_discovered(const Accesses& accesses) {
  const std::lock_guard lock(mutex_);
  discovered_.add(accesses);
}

void InputLog::add_discovered(const std::string& path, Looks looks) {
  const std::lock_guard lock(mutex_);
  discovered_.add(Access::of(path, looks, folder_));
}

void InputLog::add(const Accesses& accesses) {
  const std::lock_guard lock(mutex_);
  others_.add(accesses);
}

void InputLog::add(const std::string& path, Looks looks) {
  const std::lock_guard lock(mutex_);
  others_.add(Access::of(path, looks, folder_));
}

std::optional<std::string> InputLog::find_program(std::string_view name,
                                                  std::string_view search_path) {
  std::optional<std::string> found = nvcc_lite::find_program(name, search_path, folder_);
  for (const std::string& folder : split(contains(name, "/") ? "" : search_path, ":")) {
    const std::string path = absolute_in(folder, name);
    if (absolute_in(folder_, path) == found) {
      break;
    }
    add_discovered(path, {.target = true});
  }
  if (found) {
    add_discovered(*found, reading | Looks{.run = true});
  }
  return found;
}

std::optional<std::string> InputLog::doubt_about(const Accesses& accesses,
                                                 const Words& named) const {
  if (!accesses.written.empty()) {
    return "it writes " + accesses.written[0];
  }
  const std::set<std::string_view> allowed(named.begin(), named.end());
  const auto is_unchanged = [&](const Access& access) {
    return access.target.older_than(started_) &&
           access.target == FileStat::of(absolute_in(folder_, access.path));
  };
  const std::lock_guard lock(mutex_);
  for (const auto& [path, access] : accesses.looked) {
    const auto known = discovered_.looked.find(path);
    const bool discovered = known != discovered_.looked.end();
    const bool is_folder = access.target.kind == FileStat::Kind::folder && !access.looks.contents;
    if (!is_folder && !access.looks.loaded && !allowed.contains(path) &&
        (!discovered || (access.looks.contents && !known->second.looks.contents))) {
      return "it looks at " + path + ", which the preprocessor does not";
    }
    const bool was_read = access.looks.contents && !access.found_nothing();
    const bool looks_disagree = has(accesses.unsteady, path) || has(discovered_.unsteady, path) ||
                                (discovered && !known->second.agrees_with(access));
    if (looks_disagree || (was_read && !is_unchanged(access))) {
      return path + " changed during the compile";
    }
  }
  return std::nullopt;
}

void InputLog::add_variables(const Words& names) {
  const std::lock_guard lock(mutex_);
  append(variables_, names);
}

bool InputLog::discoveries_hold() const {
  const std::lock_guard lock(mutex_);
  return discovered_.still_true(folder_, started_);
}

Accesses InputLog::all() const {
  const std::lock_guard lock(mutex_);
  Accesses accesses = discovered_;
  accesses.add(others_);
  accesses.effects.variables = variables_;
  return accesses;
}

} // namespace nvcc_lite
