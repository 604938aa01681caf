// The files that a call is to write, and the reply that carries them.
#pragma once

#include "common/protocol/protocol.h"
#include "compilers/shared/depfile.h"
#include "engine/results/result_cache.h"

namespace nvcc_lite {

struct Outputs {
  std::string file{};
  std::optional<Depfile> depfile{};
};

struct UnitFiles {
  std::string source{}; // As the compiler is given it.
  Outputs outputs{};
};

// Refuses outputs that cannot be replaced by a rename, and variables that make the compiler write
// more.
Status check_unit_files(const Invocation& call, const UnitFiles& files);

// A name for the object of a call's `number`th source, which is to be linked into `program`. It is
// the same each time, as an object's name may reach its key. The shim makes its folder, under
// another name if a second call has that one.
std::string temporary_object(std::string_view program, std::size_t number);

bool is_same_file(const Invocation& call, std::string_view one, std::string_view other);

// Adds the depfile, if one is asked for.
Status add_depfile(Reply& reply, const UnitFiles& files, const Words& dependencies,
                   DepfileStyle style);

} // namespace nvcc_lite
