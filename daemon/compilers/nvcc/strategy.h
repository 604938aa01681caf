// How a unit is to be built: which short cuts are taken.
//
// A build starts with the boldest strategy that the settings, the toolkit and the host's text
// allow. If a result casts doubt on it, the build retreats and goes round again. Each retreat gives
// up a short cut for good, so the loop ends.
#pragma once

#include "compilers/nvcc/plan/module_id.h"
#include "compilers/nvcc/unit.h"

#include <variant>

namespace nvcc_lite {

struct Strategy {
  // What the host compile may get of the lines and file names in generated code.
  enum class Positions : std::uint8_t {
    loose,   // They reach no output, so generated code from before the lines moved will do.
    current, // They turned out to show. Keys still leave them out, but the code must be up to date.
    keyed,   // A flag puts them into the object, or the short cut is off.
  };
  enum class Fatbin : std::uint8_t {
    spliced,     // The host side is compiled around an empty one, beside the device steps.
    compiled_in, // The host compile waits for it, as in nvcc.
  };

  Route route = Route::full;
  std::string route_reason{}; // What keeps the unit from the kernel-free route.
  ModuleNaming naming{};
  std::optional<std::string> expected_id{}; // With it, cicc need not wait for cudafe++.
  Fatbin fatbin = Fatbin::compiled_in;
  Positions positions = Positions::keyed;
  bool object_shows_paths = false;
  bool may_precompile = false;
  bool keys_by_tokens = false; // Whether keys leave out the positions that no flag asks for.
  bool renames_files = false;  // Whether a line table is made with stand-ins for the files' names.
  bool parks = false;
  bool has_spare_cores = false; // Then no step waits for one that only comes earlier in order.

  std::string text() const; // For `explain` and the log.
};

namespace doubt {

struct NeedsCicc {
  std::string why;
};
struct WrongModuleId {}; // It is not the expected one.
struct UnsafeModuleId {};
struct NameShows {}; // A device text needs the source's name.
struct CannotSplice {};
struct PositionsShow {};

} // namespace doubt

using Doubt = std::variant<doubt::NeedsCicc, doubt::WrongModuleId, doubt::UnsafeModuleId,
                           doubt::NameShows, doubt::CannotSplice, doubt::PositionsShow>;

// What has been learned of the toolkit and the machine.
struct Abilities {
  bool takes_seed = false;
  bool ignores_positions = false;
  bool renames_files = false;
  bool parks = false;
  bool has_spare_cores = false;
  std::optional<std::string> last_module_id{};
};

struct Text;

// `first` is the host's text, or else the first device's.
Strategy choose(const Unit& unit, const Text& first, const Abilities& abilities);
Strategy retreat(Strategy how, const Doubt& doubt);

} // namespace nvcc_lite
