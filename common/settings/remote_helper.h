// Chooses between a storage helper and the built-in back end, as ccache does.
#pragma once

#include "common/settings/remote_spec.h"
#include "common/settings/settings.h"
#include "common/util/environment.h"

namespace nvcc_lite {

// Looks in the libexec folders, beside the launcher, then on PATH.
std::optional<std::string> find_storage_helper(const RemoteSpec& spec, const Settings& settings,
                                               const Environment& environment);

// What cannot be honoured in `remote_storage`, with the helpers that are installed.
Words remote_storage_problems(const Settings& settings, const Environment& environment);

} // namespace nvcc_lite
