// Whether a unit's text can give a device compiler anything to do, or to say.
#pragma once

#include "source/program.h"

namespace nvcc_lite {

struct DeviceCode {
  // The first reason to think so, with its place. There is none if every attribute outside the
  // toolkit is known to be the host's, and the toolkit's device code is only there on demand.
  std::optional<std::string> first;
  bool is_emitted = false; // A kernel, variable or function that is no template and not inline.
};

DeviceCode find_device_code(const Program& program);

// Of the tokens outside the toolkit's and the compiler's headers, to tell whether two passes see
// the same code.
Digest digest_outside_toolkit(const Program& program);

} // namespace nvcc_lite
