// Finding the real compiler on a search path that may hold launchers under compilers' names.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace nvcc_lite {

// Set for every program that nvcc-lite starts. A shim that sees it only runs the compiler, so a
// host compiler that is itself nvcc-lite cannot wait for its own job slot.
inline constexpr std::string_view nested_variable = "NVCC_LITE_NESTED";

// Set for a wrapper that may start a compiler, to the ids of the processes that became wrappers,
// the innermost first.
inline constexpr std::string_view wrappers_variable = "NVCC_LITE_WRAPPERS";

// Whether the file is nvcc-lite or ccache, or a link to one.
bool is_launcher(const std::string& path);

// Whether a shell would run this very program for `name`.
bool names_this_program(std::string_view name, std::string_view search_path);

// Finds `name` as a shell in `folder` would, passing over launchers. A path that names a launcher
// stands for the next program of that name. The result is absolute and keeps its links.
std::optional<std::string> find_program(std::string_view name, std::string_view search_path,
                                        std::string_view folder);

} // namespace nvcc_lite
