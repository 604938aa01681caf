// Learns which paths a process tree uses, through a library that is preloaded into it.
//
// Each program that is started has to report in. One that does not, such as a static one, leaves
// the account incomplete, and then nothing is concluded from it.
#pragma once

#include "common/util/environment.h"
#include "process/accesses.h"

namespace nvcc_lite {

class AccessWatch {
public:
  AccessWatch();

  void attach_to(Environment& environment) const;
  // Call it when the tree of `program`, which began in `working_folder`, has ended.
  Accesses finish(const std::string& program, const std::string& working_folder) const;

private:
  UniqueFd log_;
};

} // namespace nvcc_lite
