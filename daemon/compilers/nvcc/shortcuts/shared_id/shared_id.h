// Short cut: a module id that is free of the checkout's path.
//
// nvcc hashes the source's absolute path into the id, and the id is part of the names in a cubin.
// So two checkouts could share no cubin. But the id has only one job, which is to keep the private
// names of two objects apart in a link. Where those names stay local symbols, any id will do.
//
// A build first tries an id that follows from the file's name, and then looks at the object. The id
// may show in a visible symbol, as `__fatbinwrap_ID` does under -rdc. Unless it then comes from a
// symbol that no other object may define, the unit is built again with an id of its own.
#pragma once

#include "compilers/nvcc/plan/module_id.h"
#include "compilers/nvcc/unit.h"

namespace nvcc_lite {

ModuleNaming::Scope widest_scope(const Unit& unit);

// Whether the id is so likely to be unsafe that the other steps should not be spent on it.
bool id_looks_unsafe(const Plan& plan, const ModuleNaming& naming, std::string_view id,
                     std::string_view generated);
// Whether the object can be linked with all that nvcc's own could.
bool id_is_safe_in(std::string_view object, const ModuleNaming& naming, std::string_view id);

} // namespace nvcc_lite
