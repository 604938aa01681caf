// The outlines of source files, remembered by their contents.
#pragma once

#include "engine/results/cache_use.h"
#include "source/outline.h"

namespace nvcc_lite {

// A file that cannot be read has an empty one.
std::shared_ptr<const Outline> outline_of_file(const CacheUse& use, const std::string& name);

// Of the macros that -D and -U flags give, as their values: "NAME" or "NAME=text".
Outline outline_of_macros(const Words& definitions);

} // namespace nvcc_lite
