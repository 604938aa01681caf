#include "common/remote_spec.h"

#include <stdexcept>

namespace nvcc_lite {

std::vector<RemoteSpec> parse_remote_storage(std::string_view text) {
  if (!text.empty()) {
    throw std::invalid_argument("this build has no remote back end");
  }
  return {};
}

std::string redact_remote_storage(std::string_view text) {
  return text.empty() ? "" : "********";
}

} // namespace nvcc_lite
