// Writes sccache's choice of a server as a `remote_storage` setting.
#pragma once

#include "wrapper/sccache/variables.h"

namespace nvcc_lite::sccache {

// Nothing if no server is chosen that can be used. One that cannot is named in `notices`.
std::optional<Assignment> remote_storage_of(const Variables& variables, Words& notices);

// Whether a *_RW_MODE variable forbids writing.
bool is_read_only(const Variables& variables, std::string_view name);

} // namespace nvcc_lite::sccache
