#include "compilers/host/driver.h"

#include "compilers/host/command.h"
#include "compilers/host/other_ways.h"
#include "compilers/host/sources.h"
#include "compilers/host/steps.h"
#include "compilers/shared/elf.h"
#include "compilers/shared/failures.h"
#include "compilers/shared/layouts.h"
#include "compilers/shared/outlines.h"
#include "compilers/shared/step_kinds.h"

namespace nvcc_lite {
namespace {

// In no time zone does the date change within one of these.
std::time_t date_period() {
  constexpr std::time_t quarter_hour = 900;
  return std::time(nullptr) / quarter_hour;
}

class GccDriver : public Driver {
public:
  GccDriver(const CacheUse& use, StepRunner& steps, InputLog& inputs, Prober& prober,
            Outlines& outlines)
      : use_(use), call_(use.call), steps_(steps), inputs_(inputs), prober_(prober),
        outlines_(outlines) {}

  Result<UnitFiles> parse() override {
    TRY_LET(command, read_gcc_command(call_));
    command_ = std::move(command);
    TRY(command_.understand());
    // The preprocessor would find the precompiled header too, but only after a miss.
    for (const std::string& header : values_of(command_.flags, HostEffect::forced_header)) {
      if (FileStat::of(absolute_in(call_.folder, header + ".gch")).kind != FileStat::Kind::absent) {
        return Failure{Bypass::precompiled_header, header + ".gch"};
      }
    }
    return UnitFiles{command_.source, command_.outputs};
  }

  Result<KeyedCommand> key() override {
    KeyedCommand keyed = command_.key(call_);
    keyed.variant.add_switch("positions left out", call_.settings.takes(Shortcut::positions));
    return keyed;
  }

  Result<Built> build(const ResultCache& results) override {
    TRY_LET(compiler,
            probe_host_compiler(prober_, call_.arguments[0], command_.flags, command_.source));
    compiler_ = std::move(compiler);
    const std::time_t period = date_period();
    TRY_LET(pass, preprocess());
    inputs_.wait_until_writes_show(); // Only now, since the wait is a tenth of a small compile.
    std::string literals;
    const TextSummary text =
        summarize(pass.output("text.ii").map().text(), TextKind::sample, &literals);
    Built built{.evidence = {.macros = macro_definitions(command_.flags),
                             .installed_paths = compiler_.builtin_folders}};
    append(built.evidence.installed_paths, compiler_.tool.files);
    built.evidence.add(text, results.command().roots.named_in(literals));
    dependencies_ = parse_depfile(pass.output("deps").read());

    const Sources sources(use_, outlines_, text, built.evidence.macros);
    const bool hidden_positions =
        sources.changes_target || (compiler_.is_clang() && text.names_types);
    const bool positions =
        hidden_positions || text.reads_positions || flags_show_positions(command_.flags);
    Step step = compile_step(compiler_, command_.flags, call_,
                             positions ? std::optional(results.command().paths()) : std::nullopt);
    append(step.arguments, unkeyed(listing_flags()));
    step.outputs.emplace_back("deps");
    step.stays_here |= sources.needs_these_files || (sources.reads_clock && text.shows_clock);
    step.layout = layout_of(text, Layout::Quoting::whole_files);
    step.inputs["the text"] =
        input_of(text, positions || !call_.settings.takes(Shortcut::positions), nullptr);
    step.inputs["the preprocessor"] = {"its diagnostics", Digest::of(pass.diagnostics.err)};
    // Debug information can hold every macro, and with clang each file's checksum.
    const bool whole_files =
        sources.changes_target || text.includes_binary ||
        (positions && (compiler_.is_clang() || has_flag(command_.flags, {"-g3", "-ggdb3"})));
    step.inputs["the files"] =
        whole_files ? Input{"bytes", sources.contents} : Input{"outlines", sources.outlines};

    // Behind a prefix, the compile is not watched. These may read what the preprocessor did not.
    TRY_LET(prefix, sources.changes_target || text.includes_binary ? Words() : add_prefix_to(step));
    // The compile reads the clock again, and has to find the date that is in the text.
    const auto is_repeatable = [&] {
      return !sources.reads_clock || !text.shows_clock ||
             (!compiler_.is_clang() && call_.environment.find("SOURCE_DATE_EPOCH")) ||
             (!text.shows_time && date_period() == period);
    };
    const Result<StepResult> made =
        steps_.find_or_make(step, {steps_.stop()}, [&]() -> Result<StepResult> {
          TRY_LET(result, compile(step, prefix));
          result.storable &= is_repeatable();
          return std::move(result);
        });
    if (!made) {
      return about_the_code(sources.changes_target ? without_rejection(made.failure())
                                                   : made.failure());
    }
    const bool bound = hidden_positions || text.reads_positions || made->shows_positions ||
                       (positions && !command_.maps_recorded_paths());
    built.binding = bound ? Binding::paths : Binding::portable;
    built.product = {made->output("object.o").read(), made->diagnostics, dependencies_,
                     encode(style())};
    return built;
  }

  std::optional<PlainRun> plain_run(const Product& ours) override {
    PlainRun plain{command_.arguments(), command_.outputs.depfile.has_value()};
    append(plain.arguments, {"-c", "-o", in_step_folder(verify_output)});
    append(plain.arguments, plain.writes_depfile ? listing_flags() : Words());
    // gcc's -flto draws random names, so two plain runs differ as well.
    const bool repeatable =
        !has_flag(command_.flags, {"-flto"}) || !ElfObject::recognizes(ours.bytes);
    plain.compare = [&ours, repeatable](std::string_view bytes) -> std::optional<std::string> {
      if (!repeatable) {
        return compare_linker_symbols(ours.bytes, bytes);
      }
      return bytes == ours.bytes ? std::nullopt : std::optional("the objects differ");
    };
    return plain;
  }

  Status deliver(Product product, Reply& reply) const override {
    TRY(add_depfile(reply, {command_.source, command_.outputs}, product.dependencies,
                    decode<DepfileStyle>(product.notes)));
    reply.files.push_back({command_.outputs.file, std::move(product.bytes)});
    return Done();
  }

  std::optional<WholeCall> as_whole_call(Bypass reason) const override {
    return whole_gcc_call(call_, command_, reason);
  }

  std::optional<CallParts> as_parts() const override { return split_gcc_call(call_, command_); }

  Status complete_rejection(Reply& reply) const override {
    if (compiler_.is_clang() || has_flag(command_.flags, {"-pipe"})) {
      reply.removed = {command_.outputs.file};
    }
    return add_depfile(reply, {command_.source, command_.outputs}, dependencies_, style());
  }

private:
  DepfileStyle style() const {
    return compiler_.is_clang() ? DepfileStyle::clang : DepfileStyle::gcc;
  }

  Words listing_flags() const {
    const auto& depfile = command_.outputs.depfile;
    return {depfile && !depfile->system_headers ? "-MMD" : "-MD", "-MF",
            in_step_folder(verify_depfile), "-MT", "x"};
  }

  Result<StepResult> preprocess() {
    Step step = preprocess_step(compiler_, command_.flags, call_);
    append(step.arguments, keyed(listing_flags()));
    append(step.arguments, keyed(precompiled_header_flags(compiler_)));
    step.outputs.emplace_back("deps");
    Result<StepResult> pass =
        steps_.run(step, {steps_.stop(), steps_.expected_seconds(step_label(StepKind::host), 1)});
    if (!pass) {
      return without_rejection(pass.failure());
    }
    for (const auto& [path, access] : pass->accesses.looked) {
      if (is_one_of(extension_of(path), {".gch", ".pch"}) && !access.found_nothing()) {
        return Failure{Bypass::precompiled_header, path};
      }
    }
    return pass;
  }

  // Makes the prefix an input of the step. Returns its words, with the program's full path.
  Result<Words> add_prefix_to(Step& step) {
    Words prefix = split(call_.settings.prefix_command);
    if (prefix.empty()) {
      return prefix;
    }
    const auto program = inputs_.find_program(prefix[0], call_.environment.get("PATH"));
    const FileTable::File file = program ? use_.files.file(*program) : nullptr;
    if (!file) {
      return Failure{Bypass::internal_error, "prefix_command: " + prefix[0] + " is not found"};
    }
    step.inputs["the prefix"] = {"its words", Digest::of(encode(prefix))};
    step.inputs["the prefix's program"] = {"bytes", file->contents};
    prefix[0] = *program;
    return prefix;
  }

  Result<StepResult> run_behind(const Words& prefix, Step step) {
    step.arguments.emplace(step.arguments.begin(), std::exchange(step.tool.path, prefix[0]));
    step.arguments.insert(step.arguments.begin(), prefix.begin() + 1, prefix.end());
    step.locality = Locality::reference;
    TRY_LET(result, steps_.run(step, {steps_.stop()}));
    result.storable = inputs_.discoveries_hold();
    return std::move(result);
  }

  Result<StepResult> compile(const Step& step, const Words& prefix) {
    TRY_LET(result, prefix.empty() ? steps_.run(step, {steps_.stop()}) : run_behind(prefix, step));
    dependencies_ = parse_depfile(result.output("deps").read());
    result.outputs.erase("deps");
    result.shows_positions = names_a_position(compiler_, result);

    return std::move(result);
  }

  const CacheUse& use_;
  const Invocation& call_;
  StepRunner& steps_;
  InputLog& inputs_;
  Prober& prober_;
  Outlines& outlines_;
  GccCommand command_;
  HostCompiler compiler_;
  Words dependencies_;
};

} // namespace

std::unique_ptr<Driver> make_gcc_driver(const CacheUse& use, StepRunner& steps, InputLog& inputs,
                                        Prober& prober, Outlines& outlines) {
  return std::make_unique<GccDriver>(use, steps, inputs, prober, outlines);
}

} // namespace nvcc_lite
