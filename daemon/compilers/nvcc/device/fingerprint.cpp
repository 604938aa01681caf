#include "compilers/nvcc/device/fingerprint.h"

#include "source/generated.h"
#include "source/pinned_lines.h"

namespace nvcc_lite {
namespace {

// Below this ratio of cicc to cudafe++, the first edit's two fingerprints take longer than cicc.
constexpr double break_even = 2.5;

// The same run of cicc, keyed on another view of its inputs.
Step seen_as(Step cicc, std::string view, const Digest& digest) {
  cicc.inputs = {{"the text", {std::move(view), digest}}};
  cicc.layout = {};
  return cicc;
}

Step by_fingerprint(const Step& cicc, const Digest& digest) {
  return seen_as(cicc, "its device code", digest);
}

Step baseline_of(const Step& cicc, const Digest& device_c) {
  return seen_as(cicc, "its device code as C", device_c);
}

// The IR records the folder and the source's name, so nothing of the caller's paths is left.
Step as_fingerprint(Step cicc, StepKind kind) {
  Step step = as_front_end(std::move(cicc), kind);
  for (StepWord& word : step.arguments) {
    word.text = word.keyed.value_or(word.text);
  }
  return step;
}

Digest device_c_of(const StepResult& result, const PlanNames& names) {
  return digest_of_device_c(result.output(names.device_c()).map().text());
}

Digest fingerprint_of(const StepResult& front_end, const PlanNames& names) {
  return Key("device code")
      .add("ir", Digest::of(front_end.output(names.ptx()).map().text()))
      .add("c", device_c_of(front_end, names))
      .digest();
}

bool holds(const Result<bool>& check) {
  return check && *check;
}

} // namespace

Step as_front_end(Step cicc, StepKind kind) {
  cicc.label = step_label(kind, cicc.label.arch);
  std::erase_if(cicc.arguments, [](const StepWord& word) {
    return is_one_of(word.text, {"-O0", "-O1", "-O2", "-O3"});
  });
  append(cicc.arguments, {"-lto", "-O0"});
  return cicc;
}

bool front_end_works(const Workshop& shop, const Toolkit& toolkit, const Plan& plan) {
  return holds(passes_self_check(shop, toolkit, "front end", [&]() -> Result<bool> {
    const Step step = sample_step(shop, toolkit, plan, sample_unit);
    TRY_LET(whole, shop.steps.run(step, {shop.stop, 2 * at_once}));
    TRY_LET(front,
            shop.steps.run(as_front_end(step, StepKind::self_check), {shop.stop, 2 * at_once}));
    const std::string stub = PlanNames{"sample"}.stub();
    return whole.output(stub).read() == front.output(stub).read();
  }));
}

bool fingerprint_works(const Workshop& shop, const Toolkit& toolkit, const Plan& plan) {
  const auto after = [&](std::string_view from, std::string_view to) -> Result<Digest> {
    const Step step =
        sample_step(shop, toolkit, plan, pin_lines(replace_all(sample_unit, from, to)));
    TRY_LET(result,
            shop.steps.run(as_fingerprint(step, StepKind::self_check), {shop.stop, 2 * at_once}));
    return fingerprint_of(result, {"sample"});
  };
  return front_end_works(shop, toolkit, plan) &&
         holds(passes_self_check(shop, toolkit, "fingerprint", [&]() -> Result<bool> {
           TRY_LET(first, after("namespace", "namespace"));
           TRY_LET(host_code, after("namespace", "int f() { return 1; }\n namespace"));
           TRY_LET(attribute, after("__restrict__", ""));
           TRY_LET(pragma, after("unroll 2", "unroll 4"));
           return first == host_code && first != attribute && first != pragma;
         }));
}

bool Fingerprints::pays(double cicc_seconds) const {
  const CacheUse& use = unit_.shop.use;
  return (use.call.settings.always_fingerprint || cicc_seconds > break_even * front_end_seconds_) &&
         use.cache.writable() && fingerprint_works(unit_.shop, unit_.toolkit, unit_.plan);
}

Result<StepResult> Fingerprints::run(const Step& cicc,
                                     const std::optional<Digest>& outside_host_bodies,
                                     const Pace& pace) {
  StepRunner& steps = unit_.shop.steps;
  const PlanNames& names = unit_.plan.names;
  const Step by_rest =
      seen_as(cicc, "all but its host functions' bodies", outside_host_bodies.value_or(Digest()));
  const std::optional<StepResult> same_rest =
      outside_host_bodies ? steps.find(by_rest) : std::nullopt;
  const Attempt earlier =
      same_rest
          ? after_scout([&] { return Attempt{reuse_after_host_edit(cicc, *same_rest, pace)}; })
          : try_reuse(cicc, pace);
  if (same_rest && earlier.reused) {
    return *earlier.reused;
  }
  TRY_LET(result, earlier.reused ? *earlier.reused : steps.run(cicc, pace));
  TRY(earlier.reused ? Done() : note(cicc, result, earlier));
  if (outside_host_bodies && result.diagnostics.empty() && result.storable &&
      result.outputs.contains(names.ptx())) {
    steps.store(by_rest, {{},
                          {{names.ptx(), result.output(names.ptx())},
                           {names.device_c(), steps.blob(device_c_of(result, names).hex())}},
                          result.cost});
  }
  return std::move(result);
}

std::optional<StepResult>
Fingerprints::reuse_after_host_edit(const Step& cicc, const StepResult& earlier, const Pace& pace) {
  StepRunner& steps = unit_.shop.steps;
  const PlanNames& names = unit_.plan.names;
  if (!front_end_works(unit_.shop, unit_.toolkit, unit_.plan)) {
    return std::nullopt;
  }
  Result<StepResult> result = steps.run(as_front_end(cicc, StepKind::fingerprint), pace);
  if (!result || !result->diagnostics.empty() ||
      device_c_of(*result, names).hex() != earlier.output(names.device_c()).read()) {
    return std::nullopt;
  }
  result->outputs[names.ptx()] = earlier.output(names.ptx());
  result->cost = earlier.cost;
  steps.note_reused(cicc.label, StepSource::fingerprint, earlier.cost);
  return std::move(*result);
}

Fingerprints::Attempt Fingerprints::try_reuse(const Step& cicc, const Pace& pace) {
  const std::optional<Cost> before = unit_.shop.steps.last_cost(cicc.label);
  if (!before || unit_.shop.use.call.settings.recache || !pays(before->cpu_seconds)) {
    return {};
  }
  return after_scout([&] { return attempt(cicc, pace); });
}

// One arch goes first. If the edit changed its device code, the others do not try.
Fingerprints::Attempt Fingerprints::after_scout(const std::function<Attempt()>& try_it) {
  if (scouting_.test_and_set()) {
    return first_matched_.get() ? try_it() : Attempt();
  }
  try {
    Attempt first = try_it();
    scouted_.set_value(first.reused.has_value());
    return first;
  } catch (...) {
    scouted_.set_value(false);
    throw;
  }
}

// Stores the baseline's PTX under the baseline's own fingerprint.
void Fingerprints::resolve_baseline(const Step& cicc, const Digest& device_c, const Pace& pace) {
  StepRunner& steps = unit_.shop.steps;
  const PlanNames& names = unit_.plan.names;
  const std::optional<StepResult> baseline = steps.find(baseline_of(cicc, device_c));
  if (!baseline || baseline->outputs.empty()) {
    return;
  }
  Step step = as_fingerprint(cicc, StepKind::fingerprint);
  for (const std::string& name : {names.device_text(), names.module_id()}) {
    step.inputs[name] = Input::exact(baseline->output(name));
  }
  if (const Result<StepResult> result = steps.run(step, pace)) {
    steps.store(by_fingerprint(cicc, fingerprint_of(*result, names)),
                {{}, {{names.ptx(), baseline->output(names.ptx())}}, baseline->cost});
    steps.store(baseline_of(cicc, device_c), {});
  }
}

Fingerprints::Attempt Fingerprints::attempt(const Step& cicc, const Pace& pace) {
  StepRunner& steps = unit_.shop.steps;
  const PlanNames& names = unit_.plan.names;
  const Result<Blob> text = cicc.inputs.at(names.device_text()).contents();
  if (!text) {
    return {};
  }
  Step step = as_fingerprint(cicc, StepKind::fingerprint);
  step.inputs[names.device_text()] = Input::exact(steps.blob(pin_lines(text->map().text())));
  const Pace sooner = pace.before(steps.expected_seconds(cicc.label, 0));
  Result<StepResult> result = steps.run(step, sooner);
  // Pinning has spoilt any diagnostics.
  if (!result || !result->diagnostics.empty()) {
    return {};
  }
  const Digest digest = fingerprint_of(*result, names);
  std::optional<StepResult> known = steps.find(by_fingerprint(cicc, digest));
  if (!known) {
    resolve_baseline(cicc, device_c_of(*result, names), sooner);
    known = steps.find(by_fingerprint(cicc, digest), Reach::local);
  }
  if (!known) {
    return {std::nullopt, digest};
  }
  result->outputs[names.ptx()] = known->output(names.ptx());
  result->cost = known->cost;
  // No real file has this name, so the stub's line markers never count as current.
  result->marked = {{"the pinned lines"}};
  steps.note_reused(cicc.label, StepSource::fingerprint, known->cost);
  return {std::move(*result)};
}

Status Fingerprints::note(const Step& cicc, const StepResult& result, const Attempt& attempt) {
  StepRunner& steps = unit_.shop.steps;
  const PlanNames& names = unit_.plan.names;
  if (!result.diagnostics.empty() || !result.storable || !pays(result.cost.cpu_seconds)) {
    return Done();
  }
  StepResult known{{}, {{names.ptx(), result.output(names.ptx())}}, result.cost};
  if (attempt.digest) {
    steps.store(by_fingerprint(cicc, *attempt.digest), known);
    return Done();
  }
  TRY_LET(text, cicc.inputs.at(names.device_text()).contents());
  TRY_LET(module_id, cicc.inputs.at(names.module_id()).contents());
  known.outputs[names.device_text()] = steps.blob(pin_lines(text.map().text()));
  known.outputs[names.module_id()] = module_id;
  steps.store(baseline_of(cicc, device_c_of(result, names)), known);
  return Done();
}

} // namespace nvcc_lite
