// Tells what kind of compiler a program is, without running it.
#pragma once

#include <cstdint>
#include <string>

namespace nvcc_lite {

enum class CompilerKind : std::uint8_t { nvcc, gcc_like, other };

// A script is always `other`: it may do anything to the arguments, or read any file.
CompilerKind identify(const std::string& path);

bool is_elf(const std::string& path);

} // namespace nvcc_lite
