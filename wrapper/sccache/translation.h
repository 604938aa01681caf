// Turns sccache's settings into native ones, which nvcc-lite's own sources then override.
#pragma once

#include "common/settings/config.h"

namespace nvcc_lite::sccache {

// Under another name, the settings may be meant for a real sccache that serves Rust. So only
// mistakes get a notice there, and not the servers that cannot be used.
enum class CalledAs : std::uint8_t { sccache, other };

// The `inherited` argument of load_config. A bad value is left out, as sccache leaves it out.
Config translate(const Environment& environment, const std::string& folder, CalledAs name);

} // namespace nvcc_lite::sccache
