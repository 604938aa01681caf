// The `remote_storage` setting, in ccache's syntax.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nvcc_lite {

struct RemoteSpec {
  std::string url;
};

// Throws std::invalid_argument with a message that holds no credential.
std::vector<RemoteSpec> parse_remote_storage(std::string_view text);

// The setting with every credential masked.
std::string redact_remote_storage(std::string_view text);

} // namespace nvcc_lite
