#include "compilers/nvcc/shortcuts/shared_id/shared_id.h"

#include "common/util/paths.h"
#include "compilers/shared/elf.h"

#include <fmt/core.h>

#include <functional>

namespace nvcc_lite {

using Scope = ModuleNaming::Scope;

Scope widest_scope(const Unit& unit, bool parks) {
  const Plan& plan = unit.plan;
  if (!unit.call.settings.takes(Shortcut::shared_id)) {
    return Scope::object;
  }
  // These give no ELF object in which to look for the id.
  if (plan.host ? has_flag(plan.host->compile.flags, {"-flto"}) || unit.toolkit.host.may_add_lto
                : plan.is_device_linked()) {
    return Scope::object;
  }
  // Debug information and IR record the name that the front end is told.
  const bool records_name = plan.writes_ir() || plan.has_front_end_flag({"--debug_mode"});
  if (!parks || !plan.host || plan.is_device_linked() || records_name) {
    return Scope::file_name;
  }
  return Scope::any_unit;
}

bool id_names_file(std::string_view id, std::string_view source) {
  std::string name(file_name(source));
  std::ranges::replace_if(name, std::not_fn(is_identifier_char), '_');
  return name != step_file::stem + "_cu" && contains(id, fmt::format("_{}_{}_", name.size(), name));
}

bool id_is_surely_unsafe(const Plan& plan, const ModuleNaming& naming, std::string_view id) {
  // A device link needs ids that differ, and this one has nothing of the unit's own in it.
  return naming.scope != Scope::object && plan.is_device_linked() && id_is_random(id);
}

bool id_is_safe_in(std::string_view object, const ModuleNaming& naming, std::string_view id) {
  if (naming.scope == Scope::object) {
    return true;
  }
  bool is_visible = false;
  bool comes_from_own_symbol = false;
  for (const ElfSymbol& symbol : ElfObject(object).symbols()) {
    is_visible |= symbol.scope != ElfSymbol::Scope::local && contains(symbol.name, id);
    comes_from_own_symbol |= symbol.scope == ElfSymbol::Scope::global && symbol.defined &&
                             id_comes_from(id, symbol.name);
  }
  // Another object with this file name and this id would define that symbol too, and fail to link
  // under nvcc as well. Among all the units of a program, 32 bits of hash are too few to trust.
  return !is_visible || (naming.scope == Scope::file_name && comes_from_own_symbol);
}

} // namespace nvcc_lite
