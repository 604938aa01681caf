#include "compilers/nvcc/build.h"

#include "compilers/gcc/step_key.h"
#include "compilers/nvcc/device_run.h"
#include "compilers/nvcc/direct_route.h"
#include "compilers/nvcc/fatbin.h"
#include "compilers/nvcc/host_side.h"
#include "compilers/nvcc/self_check.h"

#include <unordered_set>

namespace nvcc_lite {
namespace {

class Build {
public:
  Build(const Unit& unit, ModuleNaming naming, bool shared_id)
      : unit_(unit), job_(unit.job), plan_(unit.plan), shared_id_(shared_id),
        device_passes_(plan_.devices.size()), notes_{std::move(naming)} {}

  // Returns nothing if the unit has to be built again with a private id.
  std::optional<std::string> run() {
    if (!plan_.host) {
      if (plan_.listing_pass) {
        host_pass_ = std::make_shared<Pass>(unit_, *plan_.listing_pass, "");
      }
      preprocess_and_generate();
      return build_device_only();
    }
    host_pass_ = std::make_shared<Pass>(unit_, plan_.host->pass, "");
    const DeviceCode& code = host_pass_->device_code();
    job_.record.route_reason = route_obstacle().value_or(code.first);
    if (!route_obstacle() && code.kind == DeviceCode::Kind::none) {
      DirectResult direct = compile_directly(unit_, *host_pass_);
      if (direct.object) {
        return take_object(*direct.object, Route::host_direct);
      }
      job_.record.route_reason = std::move(direct.obstacle);
    }
    preprocess_and_generate();
    return build_object();
  }

  Product finish(std::string bytes, WholeCache& whole, bool system_headers) {
    const HostFlags& flags = plan_.devices[0].pass.flags;
    InputList inputs = unit_.toolkit.host.inputs_for(flags);
    append(inputs.tools, unit_.toolkit.files);
    append(inputs.programs, unit_.toolkit.programs);
    Product product{std::move(bytes), {"", plan_.notices}};
    std::unordered_set<std::string> listed;
    for (const auto& pass : passes()) {
      pass->add_to(inputs);
      transcript_[pass->order()] = pass->diagnostics();
      shows_paths_ |= pass->summary().reads_positions;
      for (const TextFile& file : pass->summary().files) {
        if (file.read && (system_headers || !file.system) && listed.insert(file.name).second) {
          product.dependencies.push_back(file.name);
        }
      }
    }
    if (host_) {
      host_->add_to(inputs);
    }
    for (const auto& [order, diagnostics] : transcript_) {
      product.diagnostics += diagnostics;
    }
    notes_.device_repeatable = !plan_.devices[0].cicc.positions;
    notes_.host_repeatable =
        !plan_.host || !has_flag(plan_.host->compile.flags, {"-flto", "-fsanitize"});
    product.notes = encode(notes_);
    if (auto captured = whole.capture(inputs)) {
      const Digest state = whole.store(std::move(*captured), product, binding());
      for (const auto& pass : passes()) {
        pass->remember(state);
      }
    }
    return product;
  }

private:
  std::optional<std::string> route_obstacle() const {
    if (!job_.settings().host_route) {
      return "the setting host_route";
    }
    if (plan_.is_linked()) {
      return "relocatable device code or LTO";
    }
    if (plan_.has_front_end_flag({"--debug_mode", "--keep-device-functions"})) {
      return "-G or --keep-device-functions";
    }
    return std::nullopt;
  }

  Binding binding() const {
    const bool device_positions =
        job_.record.route == Route::full && plan_.devices[0].cicc.positions;
    const bool host_positions = plan_.host && shows_positions(plan_.host->compile.flags, {});
    return !shared_id_                                          ? Binding::paths_and_output
           : shows_paths_ || device_positions || host_positions ? Binding::paths
                                                                : Binding::portable;
  }

  std::vector<std::shared_ptr<Pass>> passes() const {
    std::vector<std::shared_ptr<Pass>> all = device_passes_;
    all.push_back(host_pass_);
    std::erase(all, nullptr);
    std::ranges::sort(all, {}, &Pass::order);
    return all;
  }

  void preprocess_and_generate() {
    TaskGroup tasks(job_);
    std::vector<std::shared_future<void>> started;
    if (plan_.host) {
      started.push_back(tasks.start([this] { host_.emplace(unit_, *host_pass_); }));
    }
    for (std::size_t index = 0; index < plan_.devices.size(); ++index) {
      if (plan_.devices[index].wanted || (plan_.host && plan_.host->stub_device == index)) {
        started.push_back(tasks.start([this, index] {
          const DevicePlan& device = plan_.devices[index];
          device_passes_[index] = std::make_shared<Pass>(unit_, device.pass, label_of(device.arch));
        }));
      }
    }
    std::ranges::for_each(started, &std::shared_future<void>::get);
  }

  StepResult pack(const std::vector<Blob>& images) {
    StepResult fatbin = pack_fatbin(unit_, images);
    if (!fatbin.process.succeeded()) {
      throw Abandoned({Bypass::compile_failed, "fatbinary"});
    }
    transcript_[plan_.fatbinary->order] = fatbin.diagnostics();
    return fatbin;
  }

  std::string build_device_only() {
    DeviceSide side(unit_, std::nullopt, 0);
    const std::vector<Blob> images =
        DeviceRun(unit_, device_passes_, side, false).finish(transcript_);
    return (plan_.fatbinary ? pack(images).output(plan_.names.fatbin()) : images[0]).read();
  }

  std::optional<std::string> take_object(const CachedStep& object, Route route) {
    job_.record.route = route;
    shows_paths_ |= object.needs_same_text;
    transcript_[plan_.host->compile.order] = object.result.diagnostics();
    std::string bytes = object.result.output("object.o").read();
    if (route != Route::full) {
      job_.record.archs.clear();
      job_.record.trimmed.clear();
    }
    if (!host_) {
      return bytes;
    }
    transcript_[plan_.host->cudafe.order] = host_->cudafe().diagnostics;
    notes_.module_id = host_->module_id().read();
    return !shared_id_ || id_is_safe_in(bytes, notes_.module_id) ? std::optional(std::move(bytes))
                                                                 : std::nullopt;
  }

  std::optional<std::string> build_object() {
    const bool may_be_empty = !route_obstacle();
    const std::vector<std::shared_ptr<Pass>> all = passes();
    const auto with_code = std::ranges::find(
        all, DeviceCode::Kind::possible, [](const auto& pass) { return pass->device_code().kind; });
    if (may_be_empty && with_code == all.end()) {
      return take_object(host_->compile_without_device_code(), Route::host_split);
    }
    if (may_be_empty && host_pass_->device_code().kind != DeviceCode::Kind::possible) {
      job_.record.route_reason = (*with_code)->device_code().first;
    }
    DeviceSide side(unit_, host_->module_id(), host_->cudafe().cost.cpu_seconds);
    DeviceRun devices(unit_, device_passes_, side, may_be_empty);
    // A failed pack here only means that this toolkit cannot make an empty fatbin.
    std::optional<StepResult> empty;
    if (job_.settings().cutoffs && !has_flag(plan_.host->compile.flags, {"-flto"})) {
      empty = pack_fatbin(unit_, {});
    }
    if (may_be_empty && devices.is_empty()) {
      return take_object(host_->compile_without_device_code(), Route::host_split);
    }
    const auto compile_around = [&](const StepResult& fatbin) {
      return take_object(host_->compile([&](bool placed) { return devices.stub(placed); },
                                        fatbin.output(plan_.names.fatbin_c())),
                         Route::full);
    };
    std::optional<std::string> hollow;
    if (empty && empty->process.succeeded()) {
      hollow = compile_around(*empty);
      if (!hollow) {
        return std::nullopt;
      }
    }
    const StepResult fatbin = pack(devices.finish(transcript_));
    auto object = hollow ? embed_fatbin(*hollow, *empty, fatbin, plan_.names) : std::nullopt;
    return object ? object : compile_around(fatbin);
  }

  const Unit& unit_;
  Job& job_;
  const Plan& plan_;
  bool shared_id_;
  std::shared_ptr<Pass> host_pass_;
  DevicePasses device_passes_;
  std::optional<HostSide> host_;
  Transcript transcript_;
  BuildNotes notes_;
  bool shows_paths_ = false;
};

} // namespace

Product build_unit(Job& job, const Plan& plan, const Toolkit& toolkit, WholeCache& whole,
                   bool system_headers) {
  const CompileRecord& record = job.record;
  const bool seeded =
      !plan.has_front_end_flag({"--frandom-seed"}) && passes(SelfCheck::seed, job, toolkit, plan);
  const auto attempt = [&](bool shared_id) -> std::optional<Product> {
    const ModuleNaming naming{shared_id ? shared_module_path(record.source)
                                        : private_module_path(record.source, record.output),
                              seeded};
    const Plan named = with_module_naming(plan, naming);
    const Unit unit{job, named, toolkit, whole};
    Build build(unit, naming, shared_id);
    auto bytes = build.run();
    return bytes ? std::optional(build.finish(std::move(*bytes), whole, system_headers))
                 : std::nullopt;
  };

  // Whether a shared id is safe shows only in the object, so a unit remembers that it was not.
  const Digest unsafe_before = Key("private module id")
                                   .add("source", file_name(record.source))
                                   .add("output", file_name(record.output))
                                   .add_switch("linked", plan.is_linked())
                                   .digest();
  const bool hides_symbols = plan.host && has_flag(plan.host->compile.flags, {"-flto"});
  if (!hides_symbols && !job.cache.get<bool>(unsafe_before)) {
    if (auto product = attempt(true)) {
      return std::move(*product);
    }
    job.cache.put(unsafe_before, true);
  }
  return attempt(false).value();
}

} // namespace nvcc_lite
