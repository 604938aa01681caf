#include "compilers/nvcc/unit/self_check.h"

#include "compilers/shared/step_kinds.h"

#include <fmt/core.h>

namespace nvcc_lite {

const std::string_view sample_unit = R"(# 1 "sample.cu"
# 1 "sample.h" 1
struct Unused { int value; };
template <class T> __attribute__((global)) void never(T* to) { *to = T(); }
inline __attribute__((device)) const char* nor() { return [] { return "unused"; }(); }
struct Used { int get_one() const { return 1; } static __attribute__((device)) int two() { return 2; } };
# 2 "sample.cu" 2
namespace { struct Item { int value; }; }
template <class T> __attribute__((global)) void add(T* __restrict__ to, const int* from, int n) {
  __attribute__((shared)) int kept[4];
  kept[n] = [&] { return *from + "used"[n] + Used::two(); }();
#pragma unroll 2
  for (int i = 0; i < n; ++i) to[i].value += kept[i] + from[i];
}
template __attribute__((global)) void add<Item>(Item*, const int*, int);
)";

Step sample_step(const Workshop& shop, const Toolkit& toolkit, const Plan& plan,
                 std::string_view text) {
  const PlanNames names{"sample"};
  Step step = toolkit.step(
      step_label(StepKind::self_check), toolkit.cicc,
      split(fmt::format("--c++17 --gnu_version=90000 --orig_src_file_name sample.cu "
                        "--orig_src_path_name sample.cu -arch compute_{1} -m64 -tused "
                        "--include_file_name sample.fatbin.c --module_id_file_name {0}.module_id "
                        "--gen_c_file_name {0}.cudafe1.c --stub_file_name {0}.cudafe1.stub.c "
                        "--gen_device_file_name {0}.cudafe1.gpu {0}.cpp1.ii -o {0}.ptx",
                        in_step_folder(names.stem), plan.devices[0].arch.name())));
  step.inputs = {{names.device_text(), Input::exact(shop.steps.blob(text))},
                 {names.module_id(), Input::exact(shop.steps.blob("_0_9_sample_cu_0"))}};
  step.stays_here = true;
  step.outputs = {names.ptx(), names.stub(), names.device_c()};
  return step;
}

Result<bool> passes_self_check(const Workshop& shop, const Toolkit& toolkit, std::string_view name,
                               const std::function<Result<bool>()>& trial) {
  static Memo<bool> known(256);
  const Digest key =
      key_of({.tool = toolkit.cicc, .arguments = {"self-check", std::string(name)}}).digest();
  const KeyLocks::Held only_one(shop.use.in_flight, key, shop.stop);
  if (shop.use.cache.get<bool>(key)) {
    return true;
  }
  auto passed = known.find(key);
  if (!passed) {
    const Result<bool> result = trial();
    if (!result && !result.failure().rejection) {
      return result.failure();
    }
    passed = known.put(key, result && *result);
  }
  // A rejection may also come from a full disk, so only a pass is stored.
  if (*passed) {
    shop.use.cache.put(key, true);
  }
  return *passed;
}

Result<Abilities> find_abilities(const Workshop& shop, const Toolkit& toolkit, const Plan& plan) {
  std::optional<std::string> whole;
  const auto ptx_of = [&](std::string_view text, const StepWords& flags) -> Result<std::string> {
    Step step = sample_step(shop, toolkit, plan, text);
    append(step.arguments, flags);
    TRY_LET(result, shop.steps.run(step, {shop.stop, 2 * at_once}));
    return result.output("sample.ptx").read();
  };
  TRY_LET(takes_seed, passes_self_check(shop, toolkit, "seed", [&]() -> Result<bool> {
            TRY_LET(ptx, ptx_of(sample_unit, {"--frandom-seed", "1"}));
            whole = std::move(ptx);
            return true;
          }));
  TRY_LET(ignores_layout, passes_self_check(shop, toolkit, "layout", [&]() -> Result<bool> {
            TRY_LET(before, whole ? *whole : ptx_of(sample_unit, {}));
            TRY_LET(after, ptx_of(replace_all(sample_unit, " \"sample", "70 \"far/sample"), {}));
            return before == after && contains(before, ".entry");
          }));
  return Abilities{takes_seed, ignores_layout};
}

} // namespace nvcc_lite
