#include "engine/results/cache_use.h"

#include "base/key.h"

namespace nvcc_lite {

std::string CacheUse::namespace_of(const Invocation& call, FileTable& files) {
  std::string text = call.settings.key_namespace;
  for (const std::string& name : split(call.settings.extra_files, ":")) {
    const FileTable::File file = files.file(absolute_in(call.folder, name));
    text += '\n' + (file ? file->contents.hex() : "absent");
  }
  return text;
}

Words display_variables(const Invocation& call) {
  Words names = split("LANG LANGUAGE LC_ALL LC_CTYPE LC_MESSAGES GCC_COLORS GCC_URLS TERM_URLS "
                      "EDG_COLORS NOCOLOR NO_COLOR");
  append(names, split(call.surroundings.terminal ? "TERM COLORTERM COLUMNS" : ""));
  Words variables;
  for (const std::string& name : names) {
    if (const auto value = call.environment.find(name)) {
      variables.push_back((name + '=').append(*value));
    }
  }
  return variables;
}

Digest CacheUse::display() const {
  return Key("display")
      .add("variable", display_variables(call))
      .add_switch("terminal", call.surroundings.terminal)
      .digest();
}

} // namespace nvcc_lite
