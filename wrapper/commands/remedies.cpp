#include "wrapper/commands/remedies.h"

namespace nvcc_lite {

std::string reason_with_detail(Bypass reason, const std::string& detail) {
  return std::string(describe(reason)) + (detail.empty() ? "" : " (" + detail + ')');
}

std::string_view remedy_for(Bypass reason) {
  switch (reason) {
  case Bypass::other_compiler:
  case Bypass::not_compiling:
  case Bypass::linking:
  case Bypass::preprocessing:
  case Bypass::unsupported_language:
  case Bypass::compile_failed:
    return "";
  case Bypass::multiple_sources:
    return "compile each source in a call of its own";
  case Bypass::keeps_intermediates:
  case Bypass::side_output:
  case Bypass::unknown_flag:
    return "leave that flag out of the builds that do not need it";
  case Bypass::hidden_input:
    return "build without that input, and let no file change during the build";
  case Bypass::precompiled_header:
    return "build without precompiled headers and modules";
  case Bypass::bad_arguments:
    return "check the command's arguments";
  case Bypass::special_output:
    return "write the output to a regular file";
  case Bypass::disabled_in_source:
    return "remove that comment";
  case Bypass::unknown_plan:
    return "leave out the flag that adds that step, or use a newer nvcc-lite for this toolkit";
  case Bypass::verify_differed:
    return "please report it";
  case Bypass::internal_error:
    return "see nvcc-lite doctor, and the log that nvcc-lite status names";
  }
  return "";
}

} // namespace nvcc_lite
