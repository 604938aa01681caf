#include "compilers/shared/whole_call.h"

#include "common/util/files.h"
#include "compilers/shared/command_key.h"
#include "compilers/shared/failures.h"
#include "compilers/shared/identify.h"
#include "compilers/shared/step_kinds.h"
#include "compilers/shared/whole_outputs.h"
#include "engine/results/last_compile.h"
#include "engine/schedule/machine.h"
#include "process/watch_log.h"

namespace nvcc_lite {
namespace {

// A larger file is taken for data, and is not searched for directives.
constexpr std::int64_t max_source_bytes = 4 << 20;

class WholeCallDriver : public Driver {
public:
  WholeCallDriver(const CacheUse& use, StepRunner& steps, InputLog& inputs, Trace& trace,
                  WholeCall whole, Failure why)
      : call_(use.call), files_(use.files), steps_(steps), inputs_(inputs), trace_(trace),
        whole_(std::move(whole)), why_(std::move(why)) {}

  Result<UnitFiles> parse() override {
    // What these give depends on the moment, or on the GPUs.
    if (contains_any(join(whole_.arguments, " "),
                     {"-ftime-", "-fmodule", "gpu-arch=native", "offload-arch=native"})) {
      return why_;
    }
    // A tool that the daemon starts has neither the caller's descriptors nor its terminal.
    for (const std::string& word : whole_.arguments) {
      if (contains_any(word, {"/dev/fd/", "/proc/self/fd/", "/dev/std", "/dev/tty"})) {
        return Failure{Bypass::special_output, word};
      }
    }
    trace_.add(event::WholeOnly{why_.reason, why_.detail});
    return UnitFiles{whole_.unit.source, {whole_.unit.output}};
  }

  Result<KeyedCommand> key() override {
    CommandKey key(call_);
    key.add(whole_call_label, "as a whole, with checked outputs");
    for (const std::string& word : whole_.arguments) {
      key.add("flag", word);
    }
    // A key keeps only a few states, and a configure script compiles many texts under one name.
    if (const FileTable::File source = files_.file(here(whole_.unit.source))) {
      key.add(source_hash_label, source->contents.hex().substr(0, 8));
    }
    // An options file may ask for the processor's own features too.
    if (contains_any(join(whole_.arguments, " "), {"=native", "@", "-optf", "-options-file"})) {
      key.add("processor", processor_identity().hex());
    }
    return std::move(key).finish();
  }

  Result<Built> build(const ResultCache& /*results*/) override {
    inputs_.wait_until_writes_show();
    TRY_LET(result, run());
    TRY(check_no_device_is_written(call_, result.accesses));
    has_run_ = true;
    Built built{{.diagnostics = result.diagnostics}};
    built.evidence.installed_paths = {"/usr"};
    built.doubt = doubt_about_tools(result.accesses);
    if (built.doubt) {
      return built;
    }
    const Result<Written> written = gather_outputs(call_, whole_, result.accesses);
    if (!written) {
      built.doubt = written.failure().detail;
      return built;
    }
    built.product.bytes = encode(*written);
    if (may_hold_source_text(whole_, result.diagnostics, *written)) {
      built.product.reach = Reach::local;
    }
    built.binding = binding_of(call_, whole_, result, *written);
    note_inputs(result.accesses, built.evidence);
    if (names_files_by_folder(call_, *written)) {
      // A look by this name ties the state to the folder, also where hash_dir is off.
      inputs_.add(call_.folder + "/.", {.target = true});
    }
    return built;
  }

  std::optional<PlainRun> plain_run(const Product& /*ours*/) override { return std::nullopt; }

  Status deliver(Product product, Reply& reply) const override {
    // Not stored with the result, which callers with any archs setting share.
    if (call_.settings.archs.trims() && identify(call_.arguments[0]) == CompilerKind::nvcc) {
      trace_.add(
          Makeup{.untrimmed = "archs has no effect on a call that is cached only as a whole"});
    }
    Written written = has_run_ ? Written() : decode<Written>(product.bytes);
    TRY(check_replaceable(call_, whole_, written));
    reply.files = std::move(written.files);
    reply.removed = std::move(written.removed);
    return Done();
  }

  Status complete_rejection(Reply& /*reply*/) const override { return Done(); }

private:
  std::string here(std::string_view path) const { return absolute_in(call_.folder, path); }

  // A failure shows nothing of what was read, which may have been the caller's own descriptors.
  Result<StepResult> run() const {
    const Step step{step_label(StepKind::whole_call),
                    {call_.arguments[0]},
                    Locality::whole_call,
                    keyed(whole_.arguments),
                    {std::string(watch_log::changes_variable) + "=1"}};
    try {
      Result<StepResult> result = steps_.run(step, {steps_.stop()});
      return result ? std::move(result) : without_rejection(result.failure());
    } catch (const Cancelled&) {
      for (const std::string& name : whole_.expected) {
        unlink(here(name).c_str());
      }
      throw;
    }
  }

  std::optional<std::string> doubt_about_tools(const Accesses& accesses) const {
    const SideEffects& effects = accesses.effects;
    for (const std::string& program : effects.clock_readers) {
      // These get text in which __DATE__ is expanded already.
      if (!is_one_of(program, {"cudafe++", "cicc"})) {
        return program + " reads the clock";
      }
    }
    for (const std::string& path : effects.plugins) {
      // A walk through `environ` calls nothing that can be watched, so the symbol's name is sought.
      if (contains(MappedFile(here(path)).text(), {"environ", sizeof "environ"})) {
        return path + " may read any variable";
      }
    }
    for (const auto& [path, access] : accesses.looked) {
      const bool is_file = access.target.kind == FileStat::Kind::file;
      if (access.looks.run && is_file && !is_elf(here(path))) {
        return path + " is a script, and may read any variable";
      }
    }
    return std::nullopt;
  }

  void note_inputs(const Accesses& accesses, TextEvidence& evidence) const {
    Accesses inputs{.unsteady = accesses.unsteady};
    const auto is_output = [&](const std::string& path) {
      const std::vector<Change>& changes = accesses.effects.changes;
      return std::ranges::find(changes, path, &Change::path) != changes.end();
    };
    std::erase_if(inputs.unsteady, is_output);
    for (auto [path, access] : accesses.looked) {
      if (is_output(path)) {
        continue;
      }
      // The mode alone does not tell a program: on a FAT or Windows mount all files are executable.
      const bool is_program = access.target.executable && is_elf(here(path));
      if (access.target.kind == FileStat::Kind::file && !is_program) {
        const bool is_source = access.looks.contents && !access.looks.loaded;
        if (is_source && access.target.size < max_source_bytes) {
          evidence.files.insert(path);
        }
        access.looks.contents = true;
        // clang compares the headers behind a precompiled one by their size and time.
        access.looks.dated = whole_.compares_times && !access.looks.loaded &&
                             !is_one_of(extension_of(path), {".pch", ".gch"});
      }
      inputs.add(std::move(access));
    }
    inputs_.add(inputs);
    Words variables = accesses.effects.variables;
    std::erase_if(variables, is_asked_by_every_compiler);
    inputs_.add_variables(variables);
  }

  const Invocation& call_;
  FileTable& files_;
  StepRunner& steps_;
  InputLog& inputs_;
  Trace& trace_;
  WholeCall whole_;
  Failure why_;
  bool has_run_ = false; // Then the outputs are in place.
};

} // namespace

std::unique_ptr<Driver> make_whole_call_driver(const CacheUse& use, StepRunner& steps,
                                               InputLog& inputs, Trace& trace, WholeCall call,
                                               Failure why) {
  return std::make_unique<WholeCallDriver>(use, steps, inputs, trace, std::move(call),
                                           std::move(why));
}

Words arguments_below_base(const Invocation& call, const Words& paths) {
  Words words(call.arguments.begin() + 1, call.arguments.end());
  for (std::string& word : words) {
    for (const std::string_view flag : {"", "-I", "-isystem"}) {
      if (const std::string path = word.starts_with(flag) ? word.substr(flag.size()) : "";
          path.starts_with('/') && has(paths, relative_to_base(call, path))) {
        word = std::string(flag) + relative_to_base(call, path);
      }
    }
  }
  return words;
}

} // namespace nvcc_lite
