// The syntax of ccache.conf.
//
//   file    := { blank | "#" comment | setting }
//   setting := key "=" value { indented line }
//
// Indented lines join the value with a space. Unlike in nvcc-lite's own files, quotes and a "#"
// after the key belong to the value.
#pragma once

#include "common/settings/config_file.h"
#include "common/util/environment.h"

namespace nvcc_lite::ccache {

// A folder, or a file that is absent or not readable, has no settings. Throws on a malformed file.
std::vector<Assignment> read_conf(const std::string& path);

// Sets one key and keeps every other line.
void write_conf_value(const std::string& path, std::string_view key, std::string_view value);

// Replaces $NAME, ${NAME} and $$ in the value. Throws ConfigError if a variable is not set.
std::string expanded_value(const Assignment& assignment, const Environment& environment);

} // namespace nvcc_lite::ccache
