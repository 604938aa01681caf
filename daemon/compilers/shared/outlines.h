// The outlines of source files, remembered by their contents.
#pragma once

#include "base/memo.h"
#include "engine/inputs/file_table.h"
#include "source/outline.h"

namespace nvcc_lite {

class Outlines {
public:
  explicit Outlines(FileTable& files) : files_(files) {}

  // A file that cannot be read has an empty one. Any thread may ask.
  std::shared_ptr<const Outline> of_file(const std::string& absolute_path);

private:
  FileTable& files_;
  Memo<Outline> known_{48 << 20}; // Weighed in bytes.
};

// Of the macros that -D and -U flags give, as their values: "NAME" or "NAME=text".
Outline outline_of_macros(const Words& definitions);

} // namespace nvcc_lite
