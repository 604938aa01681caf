#include "compilers/nvcc/driver.h"

#include "compilers/nvcc/args/other_ways.h"
#include "compilers/nvcc/build.h"
#include "compilers/nvcc/plan/gpus.h"
#include "compilers/nvcc/plan/planner.h"
#include "compilers/nvcc/plan/trimming.h"
#include "compilers/nvcc/verify/plain_run.h"
#include "compilers/shared/failures.h"

namespace nvcc_lite {
namespace {

class NvccDriver : public Driver {
public:
  explicit NvccDriver(const Workshop& shop) : shop_(shop), call_(shop.use.call) {}

  Result<UnitFiles> parse() override {
    TRY_LET(command, read_nvcc_command(call_.arguments, call_));
    const Status understood = command.understand();
    planner_.emplace(shop_, std::move(command));
    TRY(understood);
    return files();
  }

  Result<KeyedCommand> key() override {
    const Settings& settings = call_.settings;
    targets_ = resolve_targets(settings.archs, settings.archs.detected ? detected_gpus(call_)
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
        .add_switch("cutoffs", settings.cutoffs);
    return keyed;
  }

  Result<Built> build(const ResultCache& results) override {
    TRY_LET(full, planner_->plan());
    const Result<NvccCommand> again = read_nvcc_command(call_.arguments, call_);
    if (!again || again->options_texts != command().options_texts) {
      return Failure{Bypass::hidden_input, "an options file changed during the compile"};
    }
    TRY_LET(toolkit, find_toolkit(shop_, full));
    TRY_LET(abilities, find_abilities(shop_, toolkit, full));
    Plan plan = trim(full, targets_);
    Makeup makeup = makeup_of(full, plan);
    build_.emplace(shop_, results, std::move(plan), std::move(toolkit), abilities);
    Result<Built> built = build_->run(std::move(makeup), lists_system_headers());
    if (built || !built.failure().rejection) {
      return built;
    }
    // With threads, nvcc goes on with the other archs after one has failed.
    if (build_->stopped_in_device_code() && command().names({"-t"})) {
      return without_rejection(built.failure());
    }
    if (command().outputs.depfile) {
      TRY_LET(names, build_->dependencies(lists_system_headers()));
      dependencies_ = std::move(names);
    }
    return built;
  }

  void note_stored(const Digest& state) override { build_->remember_passes(state); }

  std::optional<PlainRun> plain_run(const Product& ours) override {
    planner_->drop_retired_archs();
    return plain_nvcc_run(call_, command(), ours);
  }

  Status deliver(Product product, Reply& reply) const override {
    TRY(add_depfile(reply, files(), product.dependencies, DepfileStyle::nvcc));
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
    return add_depfile(reply, files(), dependencies_, DepfileStyle::nvcc);
  }

  Reply way_out() const override {
    Reply reply = Driver::way_out();
    if (planner_ && !planner_->dropped().empty()) {
      reply.err = planner_->notice();
      reply.arguments = {call_.arguments[0]};
      append(reply.arguments, command().arguments_without({}));
    }
    return reply;
  }

private:
  const NvccCommand& command() const { return planner_->command(); }
  UnitFiles files() const { return {command().source, command().outputs}; }
  bool lists_system_headers() const { return !command().names({"-MMD"}); }

  Makeup makeup_of(const Plan& full, const Plan& trimmed) const {
    Makeup makeup{.archs = archs_of(trimmed),
                  .trimmed = planner_->dropped(),
                  .device_linked = trimmed.is_device_linked()};
    std::ranges::copy_if(archs_of(full), std::back_inserter(makeup.trimmed),
                         [&](const auto& arch) { return !has(makeup.archs, arch); });
    for (const Assembly& assembly : trimmed.assemblies) {
      if (assembly.stands_in) {
        append_new(makeup.trimmed, label_of(assembly.arch));
      }
    }
    if (makeup.trimmed.empty() && trimmed.images.size() < full.images.size()) {
      makeup.trimmed.emplace_back("ptx");
    }
    return makeup;
  }

  const Workshop& shop_;
  const Invocation& call_;
  std::optional<Planner> planner_;
  Targets targets_;
  std::optional<Build> build_;
  Words dependencies_;
};

} // namespace

std::unique_ptr<Driver> make_nvcc_driver(const Workshop& shop) {
  return std::make_unique<NvccDriver>(shop);
}

} // namespace nvcc_lite
