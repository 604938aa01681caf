#include "compilers/host/features.h"

namespace nvcc_lite {
namespace {

// Names stand without "-f", "no-" and "=value". A final '*' stands for any ending.
constexpr std::string_view plain_features = R"(
  PIC PIE pic pie plt common semantic-interposition visibility* tls-model direct-access-external-data
  exceptions cxx-exceptions non-call-exceptions rtti unwind-tables asynchronous-unwind-tables
  threadsafe-statics use-cxa-atexit use-init-array gnu-unique weak ident addrsig builtin*
  freestanding hosted permissive ms-extensions ms-compatibility gnu89-inline gnu-keywords asm blocks
  declspec signed-char unsigned-char signed-bitfields unsigned-bitfields short-enums short-wchar
  char8_t concepts* coroutines* constexpr-* template-* bracket-depth sized-deallocation aligned-new
  aligned-allocation elide-* operator-names implicit-* access-control check-new enforce-eh-specs
  ext-numeric-literals abi-* clang-abi-compat new-* delayed-template-parsing lax-vector-conversions
  relaxed-template-template-args pack-struct dollars-in-identifiers input-charset exec-charset
  strict-* wrapv* trapv delete-* lifetime-dse aggressive-loop-optimizations finite-* fast-math
  math-errno unsafe-math-optimizations associative-math reciprocal-math signed-zeros trapping-math
  rounding-math signaling-nans fp-* float-store excess-precision cx-* single-precision-constant
  honor-* denormal-fp-math approx-func omit-frame-pointer optimize-sibling-calls inline* unroll*
  peel-loops prefetch-loop-arrays tree-* ipa-* loop-* graphite* vect* slp-vectorize simd-cost-model
  align-* reorder-* schedule-* sched-* gcse* devirtualize* expensive-optimizations rename-registers
  web tracer split-loops split-paths split-stack unswitch-loops if-conversion* crossjumping defer-pop
  jump-tables merge-* partial-inlining predictive-commoning guess-branch-probability toplevel-reorder
  function-sections data-sections unique-section-names zero-* keep-* stack-protector* stack-check
  stack-clash-protection stack-reuse cf-protection trivial-auto-var-init hardened var-tracking*
  instrument-functions patchable-function-entry openmp-simd random-seed use-ld use-linker-plugin
  fat-lto-objects diagnostics-color diagnostics-show-* diagnostics-urls diagnostics-plain-output
  color-diagnostics ansi-escape-codes caret-diagnostics show-* message-length max-errors error-limit
  macro-backtrace-limit pretty-templates track-macro-expansion tabstop canonical-system-headers
  file-prefix-map debug-prefix-map macro-prefix-map debug-types-section eliminate-unused-debug-*
  conserve-stack  crash-diagnostics-dir crash-diagnostics allow-store-data-races
  standalone-debug limit-debug-info emit-struct-debug-* emit-class-debug-always integrated-as
)";

constexpr std::string_view positional_features = R"(
  lto* sanitize* openmp openacc whole-program-vtables split-lto-unit debug-info-for-profiling
)";

bool lists(const Words& names, std::string_view name) {
  return std::ranges::any_of(names, [&](std::string_view each) {
    return each.ends_with('*') ? name.starts_with(each.substr(0, each.size() - 1)) : name == each;
  });
}

} // namespace

std::optional<HostEffect> effect_of_feature(std::string_view flag) {
  static const Words plain = split(plain_features);
  static const Words positional = split(positional_features);
  const bool negated = flag.starts_with("-fno-");
  std::string_view name = flag.substr(negated ? 5 : 2);
  name = name.substr(0, name.find('='));
  if (lists(positional, name)) {
    return negated ? HostEffect::plain : HostEffect::positions;
  }
  // Without its own assembler, clang starts one that is not tracked.
  const bool known =
      lists(plain, name) && flag != "-fno-integrated-as" && !contains(name, "module");
  return known ? std::optional(HostEffect::plain) : std::nullopt;
}

} // namespace nvcc_lite
