// The result of a call that is cached whole: the files that it is known to have written, and where
// they may be used again.
#pragma once

#include "compilers/shared/driver.h"

namespace nvcc_lite {

struct Written {
  std::vector<OutputFile> files{};
  Words removed{};

  static auto fields(auto& s) { return std::tie(s.files, s.removed); }
};

// Fails if a tool wrote to a descriptor or a device, which is not the one that the caller has.
Status check_no_device_is_written(const Invocation& call, const Accesses& accesses);

// Fails unless writing and removing these files does all that the call did, whatever was there.
Result<Written> gather_outputs(const Invocation& call, const WholeCall& whole,
                               const Accesses& accesses);

// Fails if a new file in the place of what is there now would not be what the compiler leaves.
Status check_replaceable(const Invocation& call, const WholeCall& whole, const Written& written);

// Whether a path begins with the working folder's own name.
bool names_files_by_folder(const Invocation& call, const Written& written);

Binding binding_of(const Invocation& call, const WholeCall& whole, const StepResult& run,
                   const Written& written);

// True for any output that is not known to be code, or a list of names.
bool may_hold_source_text(const WholeCall& whole, const Diagnostics& said, const Written& written);

} // namespace nvcc_lite
