#include "wrapper/libtool.h"

#include "common/util/paths.h"

namespace nvcc_lite {
namespace {

bool is_host_compiler(std::string_view name) {
  return !contains(name, "nvcc") && (contains_any(name, {"gcc", "clang", "mpicc"}) ||
                                     name == "cc" || name.ends_with("-gnu-cc"));
}

} // namespace

Words undo_libtools_guess(Words command) {
  if (!is_host_compiler(file_name(command.at(0)))) {
    return command;
  }
  for (auto word = command.begin() + 1; command.end() - word > 2; ++word) {
    const bool asks_for_pic = is_one_of(word[1], {"-fPIC", "-fpic"}) && word[2] == "-DPIC";
    if (*word == "-Xcompiler" && (asks_for_pic || word[1] == "-fno-builtin")) {
      word = command.erase(word);
    } else if (*word == "-Xlinker" && word[1].starts_with("--whole-archive,")) {
      word = command.erase(word);
      word->insert(0, "-Wl,");
    }
  }
  return command;
}

} // namespace nvcc_lite
