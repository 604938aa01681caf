// Short cut: a module id that is free of the checkout's path.
//
// nvcc hashes the source's absolute path into the id, and the id is part of the names in a cubin.
// So two checkouts could share no cubin. But the id has only one job, which is to keep the private
// names of two objects apart in a link. Where those names stay local symbols, any id will do.
//
// A build first tries the widest scope, and then looks at the object. If the id shows in a visible
// symbol, as `__fatbinwrap_ID` does under -rdc, the scope narrows until no other object can have
// it.
#pragma once

#include "compilers/nvcc/plan/module_id.h"
#include "compilers/nvcc/unit.h"

namespace nvcc_lite {

ModuleNaming::Scope widest_scope(const Unit& unit, bool parks);

// Whether the id can be ruled out before there is an object.
bool id_is_surely_unsafe(const Plan& plan, const ModuleNaming& naming, std::string_view id);
// Whether the object can be linked with all that nvcc's own could.
bool id_is_safe_in(std::string_view object, const ModuleNaming& naming, std::string_view id);

// Whether the id was made from the source's own name, and not from the one that all units share.
bool id_names_file(std::string_view id, std::string_view source);

} // namespace nvcc_lite
