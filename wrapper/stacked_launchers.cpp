#include "wrapper/stacked_launchers.h"

#include "common/util/paths.h"

#include <unistd.h>

#include <fstream>

namespace nvcc_lite {
namespace {

bool names_launcher(std::string_view word) {
  return is_one_of(file_name(word), {"nvcc-lite", "ccache", "sccache"});
}

std::string of_parent(const char* file) {
  std::string text;
  std::getline(std::ifstream("/proc/" + std::to_string(getppid()) + '/' + file), text, '\1');
  return text;
}

// ccache replaces itself by its compiler, so only what started it can tell: bash names it in "_",
// sh has it in its command, and a build tool sets no variable of ccache's by itself.
bool was_started_as_ccache(const Environment& environment) {
  const std::string started(file_name(environment.get("_")));
  if (started == "ccache" || started == "env") {
    return started == "ccache";
  }
  const std::string name(trim(of_parent("comm")));
  const std::string command = of_parent("cmdline");
  return !contains(command + of_parent("environ"), "CCACHE_DISABLE") &&
         (is_one_of(name, {"make", "gmake", "ninja"}) ||
          (name == "sh" && contains(command, "ccache ")));
}

} // namespace

Words without_launchers(Words command) {
  while (command.size() > 1 && names_launcher(command[0]) && !command[1].starts_with('-') &&
         !contains(command[1], "=")) {
    command.erase(command.begin());
  }
  for (std::size_t at = 1; at < command.size(); ++at) {
    const std::string flag = command[at].substr(0, command[at].find('='));
    const bool joined = flag != command[at];
    if (!is_one_of(flag, {"-ccbin", "--compiler-bindir"}) ||
        (!joined && at + 1 == command.size())) {
      continue;
    }
    const Words value = split(joined ? command[at].substr(flag.size() + 1) : command[at + 1]);
    const std::size_t next = at + (joined ? 1 : 2);
    const bool takes_next = value.size() == 1 && next < command.size() &&
                            contains_any(file_name(command[next]), {"cc", "++", "clang", "cxx"}) &&
                            !command[next].starts_with('-') && extension_of(command[next]) != ".cu";
    if ((value.size() == 2 || takes_next) && names_launcher(value[0])) {
      command[at] = flag + '=' + (takes_next ? command[next] : value[1]);
      command.erase(command.begin() + static_cast<std::ptrdiff_t>(at + 1),
                    command.begin() + static_cast<std::ptrdiff_t>(next + (takes_next ? 1 : 0)));
    }
  }
  return command;
}

Environment without_ccache_in_front(Environment environment) {
  if (!environment.entries.empty() && environment.entries.back() == "CCACHE_DISABLE=1" &&
      was_started_as_ccache(environment)) {
    environment.entries.pop_back();
  }
  return environment;
}

} // namespace nvcc_lite
