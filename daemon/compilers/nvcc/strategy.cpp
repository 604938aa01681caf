#include "compilers/nvcc/strategy.h"

#include "base/assert.h"
#include "compilers/nvcc/shortcuts/kernel_free/kernel_free.h"
#include "compilers/nvcc/shortcuts/parking/parking.h"
#include "compilers/nvcc/shortcuts/positions/positions.h"
#include "compilers/nvcc/shortcuts/shared_id/shared_id.h"
#include "compilers/nvcc/shortcuts/splice/splice.h"
#include "compilers/nvcc/steps.h"

namespace nvcc_lite {
namespace {

struct Retreat {
  Strategy& how;

  void operator()(const doubt::NeedsCicc& doubt) const {
    ASSERT(how.route != Route::full);
    how.route = Route::full;
    how.route_reason = doubt.why;
  }
  void operator()(const doubt::WrongModuleId&) const {
    ASSERT(how.expected_id);
    how.expected_id.reset();
  }
  void operator()(const doubt::UnsafeModuleId&) const {
    ASSERT(how.naming.scope != ModuleNaming::Scope::object);
    how.naming.scope = ModuleNaming::Scope::object;
    how.expected_id.reset();
  }
  void operator()(const doubt::NameShows&) const {
    ASSERT(how.naming.nameless);
    how.naming.nameless = false;
  }
  void operator()(const doubt::CannotSplice&) const {
    ASSERT(how.fatbin == Strategy::Fatbin::spliced);
    how.fatbin = Strategy::Fatbin::compiled_in;
  }
  void operator()(const doubt::PositionsShow&) const {
    ASSERT(how.positions == Strategy::Positions::loose);
    how.positions = Strategy::Positions::current;
  }
};

} // namespace

std::string Strategy::text() const {
  constexpr std::array scopes{"module id shared by checkouts", "module id of its own"};
  constexpr std::array host_positions{"host positions left out", "host positions kept current",
                                      "host positions keyed"};
  Words parts{scopes.at(static_cast<std::size_t>(naming.scope)),
              host_positions.at(static_cast<std::size_t>(positions))};
  if (naming.nameless) {
    parts.emplace_back("nameless front ends");
  }
  if (route != Route::full) {
    parts.emplace_back("kernel-free");
  } else if (fatbin == Fatbin::spliced) {
    parts.emplace_back("fatbin spliced");
  }
  if (route == Route::full && expected_id) {
    parts.emplace_back("cicc started early");
  }
  return join(parts, ", ");
}

Strategy choose(const Unit& unit, const Text& first, const Abilities& abilities) {
  const Settings& settings = unit.call.settings;
  Strategy how{.keys_by_tokens = abilities.ignores_positions,
               .renames_files = abilities.renames_files,
               .parks = abilities.parks,
               .has_spare_cores = abilities.has_spare_cores};
  how.naming = {
      .scope = widest_scope(unit),
      .source = unit.plan.source,
      .object = Key("object").add("unit", unit.identity).add("text", first.summary.tokens).digest(),
      .seeded = abilities.takes_seed && !unit.plan.has_front_end_flag({"--frandom-seed"}),
      .nameless = how.parks && can_go_nameless(unit.plan, first),
      .has_line_table = unit.plan.devices[0].cicc.positions};
  if (!unit.plan.host) {
    return how;
  }
  if (const std::optional<std::string> obstacle = kernel_free_obstacle(unit, first)) {
    how.route_reason = *obstacle;
  } else {
    how.route = Route::host_direct;
  }
  if (settings.takes(Shortcut::early_cicc) && how.has_spare_cores) {
    how.expected_id = abilities.last_module_id;
  }
  if (may_splice(unit) && !unit.toolkit.host.may_add_positions) {
    how.fatbin = Strategy::Fatbin::spliced;
  }
  const bool is_told_to_show =
      host_flags_show_positions(unit) || may_show_positions(unit.plan.host->cudafe, how);
  how.object_shows_paths = is_told_to_show || host_text_shows_positions(unit, first);
  how.may_precompile = !is_told_to_show;
  if (how.keys_by_tokens && !how.object_shows_paths) {
    how.positions = Strategy::Positions::loose;
  }
  return how;
}

Strategy retreat(Strategy how, const Doubt& doubt) {
  std::visit(Retreat{how}, doubt);
  return how;
}

} // namespace nvcc_lite
