// A library for LD_PRELOAD that is part of the daemon's own file, and reaches tools through /proc.
#pragma once

#include "common/util/files.h"
#include "process/launcher.h"

// Makes `name_begin` and `name_end` the bounds of the file's bytes.
#define NVCC_LITE_EMBED(name, file)                                                                \
  asm(".pushsection .rodata\n" #name "_begin: .incbin \"" file "\"\n" #name "_end:\n.popsection"); \
  extern "C" [[gnu::visibility("hidden")]] const char name##_begin[], name##_end[]

namespace nvcc_lite {

class EmbeddedLibrary {
public:
  explicit EmbeddedLibrary(std::string_view bytes) { write_all(file_.get(), bytes); }

  const std::string& path() const { return path_; }

private:
  UniqueFd file_ = memory_file();
  std::string path_ = path_for_children(file_);
};

} // namespace nvcc_lite
