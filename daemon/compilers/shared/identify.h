// Tells what kind of compiler a program is, without running it.
#pragma once

#include "common/util/text.h"

#include <cstdint>

namespace nvcc_lite {

enum class CompilerKind : std::uint8_t { nvcc, gcc_like, other };

// A script is always `other`: it may do anything to the arguments, or read any file.
CompilerKind identify(const std::string& path);

bool is_elf(const std::string& path);

bool is_named_like_source(std::string_view word);

// For the journal, when a call cannot be read: the path of the first argument that is named like a
// source, or nothing.
std::string likely_source(const Words& arguments, const std::string& folder);

} // namespace nvcc_lite
