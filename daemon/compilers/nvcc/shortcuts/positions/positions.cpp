#include "compilers/nvcc/shortcuts/positions/positions.h"

#include "compilers/host/steps.h"
#include "source/markers.h"

namespace nvcc_lite {
namespace {

Result<Digest> host_tokens_of(SelfChecks& checks, std::string_view text) {
  TRY_LET(result, checks.run(checks.sample_cudafe_step(text)));
  return summarize(result.output(step_file::generated).map().text(), TextKind::generated).tokens;
}

} // namespace

bool ignores_positions(const Settings& settings, SelfChecks& checks) {
  return settings.takes(Shortcut::positions) && checks.passes("positions", [&]() -> Result<bool> {
    const std::string moved = replace_all(sample_unit, " \"sample", "70 \"far/sample");
    TRY_LET(before, checks.run(checks.sample_step(sample_unit)));
    TRY_LET(after, checks.run(checks.sample_step(moved)));
    const std::string ptx = before.output(step_file::ptx).read();
    if (!contains(ptx, ".entry") || ptx != after.output(step_file::ptx).read()) {
      return false;
    }
    if (!checks.tries_unknown_flags_of_cudafe()) {
      return true;
    }
    TRY_LET(host_before, host_tokens_of(checks, sample_unit));
    // The first marker stays at line 1, or cudafe++ would not take it for the source's.
    const std::string renamed = replace_all(sample_unit, "\"sample", "\"far/sample");
    TRY_LET(host_after, host_tokens_of(checks, replace_all(renamed, "# 2 ", "# 72 ")));
    return host_before == host_after;
  });
}

bool host_flags_show_positions(const Unit& unit) {
  const HostPlan& plan = unit.plan.host.value();
  return flags_show_positions(plan.compile.flags) || plan.cudafe.positions ||
         unit.toolkit.host.may_add_positions;
}

bool host_text_shows_positions(const Unit& unit, const Text& host) {
  // In __PRETTY_FUNCTION__, clang names a lambda by its line.
  return host.summary.reads_positions || (unit.toolkit.host.is_clang() && host.summary.names_types);
}

bool has_shown_positions(const Result<StepResult>& host_compile) {
  if (!host_compile) {
    return host_compile.failure().rejection.has_value();
  }
  return !host_compile->diagnostics.empty() || host_compile->shows_positions;
}

bool leaves_pinned_stub_unmentioned(const Result<StepResult>& host_compile, const Blob& stub) {
  if (!host_compile || host_compile->shows_positions) {
    return false;
  }
  const auto could_be_the_stubs = [](std::string_view text) {
    return contains_any(text, {pinned_folder, step_file::stub});
  };
  const Diagnostics& said = host_compile->diagnostics;
  return !could_be_the_stubs(said.out + said.err) &&
         std::ranges::all_of(summarize(stub.map().text(), TextKind::generated).files,
                             could_be_the_stubs, &TextFile::name);
}

} // namespace nvcc_lite
