// Compares an object with plain nvcc's: every section, with its header, and every symbol.
#pragma once

#include "compilers/nvcc/verify/images.h"

namespace nvcc_lite {

// The reasons for which the two may rightly differ.
struct ObjectTraits {
  bool is_kernel_free = false; // Ours lacks the empty fatbin, and the code that registers it.
  bool is_trimmed = false;
  bool has_same_id = true;         // False where the module id holds a process id.
  bool has_same_file_names = true; // Those of temporary files, in debug information.
  bool is_repeatable = true;       // False under LTO and sanitizers, which record those names too.
};

Difference compare_objects(std::string_view ours, std::string_view plain,
                           const ObjectTraits& traits);

} // namespace nvcc_lite
