// Looks in a preprocessed text for any sign of device code, by its tokens alone.
//
// `__global__`, `__device__` and their kin reach the front end as attributes. So a text has no
// device code if each attribute in it is one that is known to be the host's:
//
//   [[nodiscard]] __attribute__((host, cold)) int f();     no sign
//   __attribute__((device)) int g();                       a sign, though nothing may call g
//   __attribute__((novel)) int h();                        a sign: a new toolkit may mean anything
#pragma once

#include "base/digest.h"

#include <functional>
#include <optional>

namespace nvcc_lite {

enum class Origin : std::uint8_t {
  user,     // Any file but the next two.
  standard, // The host compiler's and the C library's headers. Their attributes are all the host's.
  toolkit,  // The toolkit's headers whose device code is compiled only where a kernel calls it.
};

struct DeviceEvidence {
  std::optional<std::string> sign{}; // The first one outside the toolkit, with its place.
  Digest users_tokens{};             // If there is none: of the tokens whose origin is `user`.

  static auto fields(auto& self) { return std::tie(self.sign, self.users_tokens); }
};

DeviceEvidence find_device_code(std::string_view text,
                                const std::function<Origin(std::string_view file)>& origin_of);

} // namespace nvcc_lite
