#include "compilers/nvcc/driver.h"

#include "common/stats/notices.h"
#include "compilers/nvcc/args/other_ways.h"
#include "compilers/nvcc/build.h"
#include "compilers/nvcc/images/line_table.h"
#include "compilers/nvcc/kernel_changes.h"
#include "compilers/nvcc/plan/planner.h"
#include "compilers/nvcc/plan/trimming.h"
#include "compilers/nvcc/product.h"
#include "compilers/nvcc/shortcuts/recall/recall.h"
#include "compilers/nvcc/verify/plain_run.h"
#include "compilers/shared/failures.h"

namespace nvcc_lite {
namespace {

class NvccDriver : public Driver {
public:
  NvccDriver(const CacheUse& use, StepRunner& steps, InputLog& inputs, Trace& trace, Prober& prober,
             NvccMemory& memory)
      : use_(use), call_(use.call), steps_(steps), inputs_(inputs), trace_(trace), prober_(prober),
        memory_(memory) {}

  Result<UnitFiles> parse() override {
    TRY_LET(command, read_nvcc_command(call_.arguments, call_));
    const Status understood = command.understand();
    planner_.emplace(prober_, std::move(command));
    TRY(understood);
    return files();
  }

  Result<KeyedCommand> key() override {
    const Settings& settings = call_.settings;
    targets_ =
        resolve_targets(settings.archs, settings.archs.detected ? detected_gpus(call_, memory_.gpus)
                                                                : std::vector<Arch>());
    // Only nvcc knows what -arch=native stands for, and what it has to say of it.
    Words native;
    if (command().wants_native_arch()) {
      TRY_LET(plan, planner_->plan());
      native = archs_of(plan);
      native.push_back(plan.notices);
    }
    KeyedCommand keyed = command().key(call_, native);
    keyed.variant.add("archs", targets_.text())
        .add_switch("trimming", settings.archs.trims())
        .add_switch("host_route", settings.host_route)
        .add_switch("cutoffs", settings.cutoffs)
        .add("shortcuts_off", format_shortcuts(settings.shortcuts_off));
    keyed.redate = [this](std::string& product) { return restamp(product, call_.folder); };
    return keyed;
  }

  Result<Built> build(const ResultCache& results) override {
    inputs_.wait_until_writes_show();
    TRY_LET(full, planner_->plan());
    const Result<NvccCommand> again = read_nvcc_command(call_.arguments, call_);
    if (!again || again->options_texts != command().options_texts) {
      return Failure{Bypass::hidden_input, "an options file changed during the compile"};
    }
    TRY_LET(described, describe_unit(full, results.command()));
    const Unit& unit = unit_.emplace(std::move(described));
    const auto run_pass = [this, &roots = results.command().roots](const HostCall& pass,
                                                                   const Pace& pace) {
      return preprocess(*unit_, pass, roots, steps_, pace);
    };
    recall_.emplace(use_, results, inputs_);
    Texts& texts = texts_.emplace(unit.plan, recall_->before(run_pass, steps_.stop()));
    SelfChecks checks(unit, use_, steps_, memory_.self_checks);

    auto [built, reached_depfile] =
        nvcc_lite::build(unit, texts, use_.cache, steps_, checks, memory_.headers);
    if (built) {
      built->product.dependencies = dependencies_of(unit.plan, texts, lists_system_headers());
      note_archs(full, built->product.makeup);
      if (call_.settings.stats) {
        note_kernels(built->product.bytes, built->product.makeup, use_.cache, trace_);
      }
      return std::move(built);
    }
    // With threads, nvcc goes on with the other steps after one has failed, and has a status of its
    // own.
    if (command().names({"-t"})) {
      return without_rejection(built.failure());
    }
    if (built.failure().rejection && reached_depfile && command().outputs.depfile) {
      dependencies_before_rejection_ = dependencies_of(unit.plan, texts, lists_system_headers());
    }
    return std::move(built);
  }

  void note_stored(const Digest& state) override { recall_->remember(state, unit_->plan, *texts_); }

  std::optional<PlainRun> plain_run(const Product& ours) override {
    planner_->drop_retired_archs();
    return plain_nvcc_run(call_, command(), ours);
  }

  Status deliver(Product product, Reply& reply) const override {
    TRY(add_depfile(reply, files(), product.dependencies, DepfileStyle::nvcc));
    reply.err.insert(0, notice_of_retired_archs());
    reply.files.push_back({command().outputs.file, std::move(product.bytes)});
    return Done();
  }

  std::optional<WholeCall> as_whole_call(Bypass /*reason*/) const override {
    return planner_ && planner_->dropped().empty() ? whole_nvcc_call(call_, command())
                                                   : std::nullopt;
  }

  std::optional<CallParts> as_parts() const override {
    return planner_ ? split_nvcc_call(call_, command()) : std::nullopt;
  }

  Status complete_rejection(Reply& reply) const override {
    if (!dependencies_before_rejection_) {
      return Done();
    }
    return add_depfile(reply, files(), *dependencies_before_rejection_, DepfileStyle::nvcc);
  }

  Reply way_out() const override {
    Reply reply = Driver::way_out();
    if (planner_ && !planner_->dropped().empty()) {
      reply.err = notice_of_retired_archs();
      reply.arguments = {call_.arguments[0]};
      append(reply.arguments, command().arguments_without({}));
    }
    return reply;
  }

private:
  const NvccCommand& command() const { return planner_->command(); }
  UnitFiles files() const { return {command().source, command().outputs}; }
  bool lists_system_headers() const { return !command().names({"-MMD"}); }

  // Returns what to print. Anything but a terminal may be a script that takes output for failure.
  std::string notice_of_retired_archs() const {
    if (planner_->dropped().empty()) {
      return "";
    }
    const std::string text = planner_->notice();
    const Notices notices(call_.settings);
    if (!call_.surroundings.terminal) {
      notices.keep(text);
      return "";
    }
    return notices.is_first_to_say(text) ? "nvcc-lite: " + text + '\n' : "";
  }

  // Empty if the setting had its effect, which may be that every image is needed.
  std::string why_untrimmed(const Plan& full) const {
    if (!call_.settings.archs.trims() || unit_->plan.images.size() < full.images.size() ||
        full.images.empty()) {
      return "";
    }
    if (targets_.gpus.empty() && !targets_.oldest) {
      return "archs is auto, but no GPU was found; name the GPUs, as in --archs=86";
    }
    if (full.is_device_linked()) {
      return archs_of(full).size() == 1
                 ? ""
                 : "a device link needs relocatable and LTO code for every arch; shorten the "
                   "build's own list of archs";
    }
    if (full.tile) {
      return "a unit under --enable-tile keeps every arch; shorten the build's own list of archs";
    }
    const auto fits_a_target = [&](const Image& image) {
      return std::ranges::any_of(targets_.gpus,
                                 [&](const Arch& gpu) { return runs_on(image, gpu.number); });
    };
    if (targets_.oldest || std::ranges::any_of(full.images, fits_a_target)) {
      return "";
    }
    return "archs is " + targets_.text() + ", where none of the images for " +
           join(archs_of(full), ", ") + " runs; change archs, or the build's own list";
  }

  Result<Unit> describe_unit(const Plan& full, const KeyedCommand& keyed) {
    TRY_LET(toolkit, find_toolkit(prober_, full));
    TRY_LET(runtime_headers, digest_runtime_headers(prober_, full, toolkit));
    const Digest identity = Key("unit")
                                .add("source", normal_path(call_.folder, command().source))
                                .add("output", normal_path(call_.folder, command().outputs.file))
                                .add("command", keyed.key.digest())
                                .digest();
    return Unit{call_,           trim(full, targets_), std::move(toolkit),
                runtime_headers, keyed.paths(),        identity};
  }

  void note_archs(const Plan& full, Makeup& makeup) const {
    if (makeup.route != Route::full) {
      return;
    }
    makeup.archs = archs_of(unit_->plan);
    makeup.untrimmed = why_untrimmed(full);
    makeup.trimmed = planner_->dropped();
    std::ranges::copy_if(archs_of(full), std::back_inserter(makeup.trimmed),
                         [&](const auto& arch) { return !has(makeup.archs, arch); });
    if (makeup.trimmed.empty() && unit_->plan.images.size() < full.images.size()) {
      makeup.trimmed.emplace_back("ptx");
    }
  }

  const CacheUse& use_;
  const Invocation& call_;
  StepRunner& steps_;
  InputLog& inputs_;
  Trace& trace_;
  Prober& prober_;
  NvccMemory& memory_;
  std::optional<Planner> planner_;
  Targets targets_;
  std::optional<Unit> unit_;
  std::optional<Recall> recall_;
  std::optional<Texts> texts_;
  std::optional<Words> dependencies_before_rejection_;
};

} // namespace

std::unique_ptr<Driver> make_nvcc_driver(const CacheUse& use, StepRunner& steps, InputLog& inputs,
                                         Trace& trace, Prober& prober, NvccMemory& memory) {
  return std::make_unique<NvccDriver>(use, steps, inputs, trace, prober, memory);
}

} // namespace nvcc_lite
