#include "compilers/nvcc/build.h"

#include "compilers/host/steps.h"
#include "compilers/nvcc/device/fatbin.h"
#include "compilers/nvcc/host/kernel_free.h"
#include "compilers/shared/failures.h"

#include <unordered_set>

namespace nvcc_lite {
Build::Build(const Workshop& shop, const ResultCache& results, Plan plan, Toolkit toolkit,
             const Abilities& abilities)
    : shop_(shop), results_(results), plan_(std::move(plan)), toolkit_(std::move(toolkit)),
      abilities_(abilities), unit_{shop, plan_, toolkit_, results.command().paths(),
                                   abilities.ignores_layout && shop.use.call.settings.cutoffs} {}

// The rest of the unit waits for its passes, and is at least as long as its slowest arch.
Pace Build::preprocessing_pace() const {
  return {shop_.stop, unit_.seconds_of(StepKind::cicc, 15, label_of(plan_.devices.back().arch)) +
                          unit_.seconds_of(StepKind::host, 0)};
}

DevicePasses& Build::devices() {
  if (!devices_) {
    devices_ = std::make_unique<DevicePasses>(unit_, results_, std::nullopt, preprocessing_pace());
  }
  return *devices_;
}

Result<std::vector<Pass*>> Build::passes() const {
  TRY_LET(all, devices_ ? devices_->all() : std::vector<Pass*>());
  if (host_pass_) {
    all.push_back(host_pass_.get());
  }
  std::ranges::sort(all, {}, &Pass::order);
  return all;
}

Status Build::note_passes() {
  TRY_LET(all, passes());
  for (const Pass* pass : all) {
    transcript_.set(pass->order(), pass->diagnostics());
  }
  return Done();
}

Result<Words> Build::dependencies(bool system_headers) const {
  TRY_LET(all, passes());
  Words names;
  std::unordered_set<std::string_view> listed;
  for (const Pass* pass : all) {
    for (const TextFile& file : pass->text().summary.files) {
      if (file.read && (system_headers || !file.system) && listed.insert(file.name).second) {
        names.push_back(file.name);
      }
    }
  }
  return names;
}

void Build::remember_passes(const Digest& state) const {
  if (const auto all = passes()) {
    std::ranges::for_each(*all, [&](const Pass* pass) { pass->remember(state); });
  }
}

Status Build::prepare_host_pass() {
  if (plan_.host) {
    TRY_LET(runtime, find_runtime_headers(unit_));
    runtime_ = std::move(runtime);
  }
  host_pass_ = std::make_unique<Pass>(
      unit_, results_, plan_.host ? plan_.host->pass : *plan_.listing_pass, "", std::nullopt);
  TRY(host_pass_->prepare(preprocessing_pace().before(unit_.seconds_of(StepKind::cudafe, 15))));
  return note_passes();
}

Result<bool> Build::may_skip_cicc() {
  const Pass::Findings& host = host_pass_->findings();
  std::optional<std::string> reason = kernel_free_obstacle(plan_, shop_.use.call.settings);
  reason = reason ? reason : host.device_code;
  if (!reason && !(host_pass_->diagnostics().empty() &&
                   cannot_see_the_arch(unit_, host_pass_->text().summary))) {
    TRY_LET(all, devices().all());
    for (const Pass* pass : all) {
      if (pass->findings().outside_toolkit != host.outside_toolkit) {
        reason = pass->findings().device_code.value_or("code that depends on the arch");
      }
    }
  }
  makeup_.route_reason = reason.value_or("");
  return !reason;
}

Build::Attempt Build::take_object(const HostSide& host, const Result<StepResult>& object,
                                  Route route) {
  transcript_.set(plan_.host->cudafe.order, host.generated().diagnostics);
  TRY(transcript_.note(host.cudafe_failed() ? plan_.host->cudafe.order : plan_.host->compile.order,
                       object));
  makeup_.route = route;
  shows_paths_ |= object->shows_positions;
  notes_.module_id = host.module_id().read();
  notes_.host_pruned = host_pass_->text_in_use().pruned;
  std::string bytes = object->output("object.o").read();
  return !shared_id_ || id_is_safe_in(bytes, notes_.module_id) ? std::optional(std::move(bytes))
                                                               : std::nullopt;
}

Build::Attempt Build::build_without_cicc(const Unit& unit) {
  HostSide host(unit, *host_pass_, runtime_, HostSide::Role::alone, shop_.stop);
  TRY(host.generate());
  TRY(host.settle());
  const Result<StepResult> object = host.compile_without_device_code();
  TRY(object);
  TRY(note_passes());
  return take_object(host, object, Route::host_direct);
}

Result<StepResult> Build::pack(const Unit& unit, DeviceRun& run) {
  const Result<std::vector<Blob>> images = run.finish(transcript_);
  stopped_in_device_code_ = !images;
  TRY(images);
  Result<StepResult> fatbin = pack_fatbin(unit, *images);
  TRY(transcript_.note(plan_.fatbinary->order,
                       fatbin ? fatbin : without_rejection(fatbin.failure())));
  return fatbin;
}

Result<std::string> Build::build_device_only(const Unit& unit) {
  DeviceSide side(unit, std::nullopt, 0);
  DeviceRun run(unit, *devices_, side, shop_.stop);
  run.start();
  TRY(note_passes());
  stopped_in_device_code_ = true;
  if (plan_.fatbinary) {
    TRY_LET(fatbin, pack(unit, run));
    return fatbin.output(plan_.names.fatbin()).read();
  }
  TRY_LET(images, run.finish(transcript_));
  return images[0].read();
}

// The host side is compiled around an empty fatbin, while the device steps still run.
Build::Attempt Build::build_around_fatbin(const Unit& unit, HostSide& host, DeviceRun& run) {
  run.start();
  TRY(transcript_.note(plan_.host->cudafe.order, host.settle()));
  const auto compile_around = [&](const StepResult& fatbin) {
    return host.compile(std::bind_front(&DeviceRun::stub, &run),
                        fatbin.output(plan_.names.fatbin_c()));
  };
  // A failed pack here only means that this toolkit cannot make an empty fatbin.
  const bool tries =
      shop_.use.call.settings.cutoffs && !has_flag(plan_.host->compile.flags, {"-flto"});
  const Result<StepResult> empty = tries ? pack_fatbin(unit, {}) : Failure{Bypass::unknown_plan};
  const std::optional<Result<StepResult>> early =
      empty ? std::optional(compile_around(*empty)) : std::nullopt;
  if (early && (*early || host.cudafe_failed())) {
    TRY_LET(usable, take_object(host, *early, Route::full));
    if (!usable) {
      return usable;
    }
  }
  // nvcc would have met an error in device code before one in host code.
  TRY_LET(fatbin, pack(unit, run));
  if (early) {
    TRY_LET(object, take_object(host, *early, Route::full));
    if (auto joined = embed_fatbin(*object, *empty, fatbin, plan_.names)) {
      return joined;
    }
  }
  return take_object(host, compile_around(fatbin), Route::full);
}

Build::Attempt Build::build_object(const Unit& unit) {
  HostSide host(unit, *host_pass_, runtime_, HostSide::Role::with_cicc, shop_.stop);
  // cicc needs the module id. With the one from last time it can start beside cudafe++.
  const Digest last_id = Key("module id")
                             .add("source", shop_.trace.unit().source)
                             .add("path", notes_.naming.path)
                             .digest();
  const auto guess = host_pass_->findings().emits_device_code
                         ? shop_.use.cache.get<std::string>(last_id, Reach::local)
                         : std::nullopt;
  std::optional<DeviceSide> side;
  std::optional<DeviceRun> run;
  const auto prepare = [&](const Blob& module_id, double front_end_seconds) {
    run.reset();
    run.emplace(unit, *devices_, side.emplace(unit, module_id, front_end_seconds), shop_.stop);
  };
  if (guess) {
    prepare(shop_.steps.blob(*guess), unit.seconds_of(StepKind::cudafe, 0));
    run->start();
  }
  const Result<StepResult> generated = host.generate();
  // Passes that nvcc runs before cudafe++ have had their say even if it fails.
  if (generated || plan_.devices[0].pass.order < plan_.host->cudafe.order) {
    TRY(note_passes());
  }
  TRY(transcript_.note(plan_.host->cudafe.order, generated));
  // A device link needs ids that differ, and this one has nothing of the unit's own in it.
  if (shared_id_ && plan_.is_device_linked() && id_is_random(host.module_id().read())) {
    return std::optional<std::string>();
  }
  if (const std::string id = host.module_id().read(); id != guess) {
    shop_.use.cache.put(last_id, id, Reach::local);
    prepare(host.module_id(), generated->cost.cpu_seconds);
  }
  TRY_LET(all, devices_->all());
  if (!kernel_free_obstacle(plan_, shop_.use.call.settings) &&
      std::ranges::none_of(all,
                           [](const Pass* pass) { return pass->findings().emits_device_code; })) {
    TRY_LET(empty, run->is_empty(transcript_));
    if (empty) {
      TRY(transcript_.note(plan_.host->cudafe.order, host.settle()));
      return take_object(host, host.compile_without_device_code(), Route::host_split);
    }
  }
  return build_around_fatbin(unit, host, *run);
}

Result<std::string> Build::build() {
  TRY(plan_.host || plan_.listing_pass ? prepare_host_pass() : Done());
  TRY_LET(skips_cicc, plan_.host ? may_skip_cicc() : false);
  const UnitNames names = shop_.trace.unit();
  // Under LTO, the object does not show whether a shared id is safe.
  shared_id_ = !plan_.host || !has_flag(plan_.host->compile.flags, {"-flto"});
  notes_.naming.seeded = abilities_.takes_seed && !plan_.has_front_end_flag({"--frandom-seed"});
  for (bool checking = false;;) {
    // A build may compile other sources, or other versions of one, to the same output.
    notes_.naming.path =
        shared_id_
            ? shared_module_path(names.source)
            : private_module_path(names.source, Key("object")
                                                    .add("source", names.source)
                                                    .add("output", names.output)
                                                    .add("command", results_.command().key.digest())
                                                    .add("text", host_pass_->text().summary.tokens)
                                                    .digest());
    const Plan named = with_module_naming(plan_, notes_.naming);
    const Unit unit{shop_, named, toolkit_, unit_.paths, unit_.ignores_layout};
    if (!skips_cicc && !std::exchange(checking, true)) {
      devices().start_checks(preprocessing_pace());
    }
    if (!plan_.host) {
      return build_device_only(unit);
    }
    Attempt attempt = skips_cicc ? build_without_cicc(unit) : build_object(unit);
    if (!attempt && skips_cicc && attempt.failure().rejection) {
      skips_cicc = false;
      makeup_.route_reason = "a diagnostic";
    } else if (!attempt || *attempt) {
      return attempt ? Result<std::string>(std::move(**attempt)) : attempt.failure();
    } else {
      shared_id_ = false;
    }
  }
}

Binding Build::binding(const std::vector<Pass*>& all) const {
  const bool device_positions = makeup_.route == Route::full && plan_.devices[0].cicc.positions;
  const bool host_positions =
      plan_.host && (shows_positions(plan_.host->compile.flags, {}) ||
                     (toolkit_.host.is_clang() && host_pass_->text_in_use().summary.names_types));
  const bool in_text = std::ranges::any_of(
      all, [](const Pass* pass) { return pass->text_in_use().summary.reads_positions; });
  return !shared_id_                                                     ? Binding::paths_and_output
         : shows_paths_ || in_text || device_positions || host_positions ? Binding::paths
                                                                         : Binding::portable;
}

Result<Built> Build::run(Makeup makeup, bool system_headers) {
  makeup_ = std::move(makeup);
  transcript_.set(0, {"", plan_.notices});
  TRY_LET(bytes, build());
  TRY_LET(all, passes());
  TRY_LET(names, dependencies(system_headers));
  if (makeup_.route != Route::full) {
    makeup_.archs.clear();
    makeup_.trimmed.clear();
  }
  notes_.host_repeatable =
      !plan_.host || !has_flag(plan_.host->compile.flags, {"-flto", "-fsanitize"});
  notes_.host_optimised = plan_.host && is_optimised(plan_.host->compile.flags);
  Built built{{std::move(bytes), transcript_.all(), std::move(names), encode(notes_), makeup_},
              binding(all),
              {.macros = macro_definitions(plan_.devices[0].pass.flags),
               .fixed_places = toolkit_.host.builtin_folders}};
  append(built.evidence.fixed_places, toolkit_.host.tool.files);
  append(built.evidence.fixed_places, toolkit_.files);
  // Where the toolkit's headers were not found they may be anywhere, so every root is pinned.
  built.evidence.fixed_places.push_back(toolkit_.include_folder.empty() ? "/"
                                                                        : toolkit_.include_folder);
  for (const Pass* pass : all) {
    built.evidence.add(pass->text_in_use().summary, pass->text_in_use().roots);
  }
  return built;
}

} // namespace nvcc_lite
