// Showing and changing settings under ccache's keys: -p, -k and -o.
#pragma once

#include "wrapper/ccache/translation.h"

namespace nvcc_lite::ccache {

// A line "(origin) key = value" for each of ccache's settings. Credentials are masked in both.
std::string show_config(const Effective& effective);
std::string get_config(const Effective& effective, std::string_view key);

// Checks the value, then writes it to ccache's file, or to nvcc-lite's if the key is only native.
void set_config(std::string_view key, std::string_view value, const Environment& environment,
                CalledAs name);

} // namespace nvcc_lite::ccache
