// `nvcc-lite explain`: what one file's last compile ran, and why.
#pragma once

#include "common/settings/settings.h"

namespace nvcc_lite {

// `name` is a source or an output: its path, or the end of its path. Empty stands for the file
// that was compiled last. Throws if it names no file of the journal, or several.
void explain_file(const Settings& settings, const std::string& name, bool with_keys);

// Each call of the last build that ran through the real compiler.
void explain_bypasses(const Settings& settings);

} // namespace nvcc_lite
