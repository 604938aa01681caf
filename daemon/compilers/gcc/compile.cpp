#include "compilers/gcc/compile.h"

#include "compilers/gcc/command.h"
#include "compilers/gcc/step_key.h"
#include "compilers/shared/elf.h"
#include "compilers/shared/verify.h"
#include "engine/step_cache.h"

namespace nvcc_lite {
namespace {

class GccCompile {
public:
  GccCompile(Job& job, const GccCommand& command, WholeCache& whole)
      : job_(job), command_(command), whole_(whole),
        compiler_(
            probe_host_compiler(job, job.request.arguments[0], command.flags, command.source)) {}

  Product run() {
    const StepResult pass = preprocess();
    std::string literals;
    const TextSummary text =
        summarize(pass.output("text").map().text(), TextKind::sample, &literals);
    InputList inputs = compiler_.inputs_for(command_.flags);
    add_pass(inputs, text, whole_.roots().named_in(literals));
    Product product{{},
                    {},
                    parse_depfile(pass.output("deps").read()),
                    encode(is_clang() ? DepfileStyle::clang : DepfileStyle::gcc)};
    std::optional<CapturedInputs> captured = whole_.capture(inputs);
    if (captured && captured->precompiled_header) {
      throw Abandoned({Bypass::precompiled_header, *captured->precompiled_header});
    }

    // The compile reads the files again, so what it makes is stored only if they have not changed.
    const bool positions = shows_positions(command_.flags, text);
    const StepCache cache(job_, &text);
    const CachedStep made =
        captured ? cache.find_or_make(key_for(text, pass, *captured, positions), label_,
                                      [&] { return compile_unchanged(cache, *captured); })
                 : cache.fresh(job_.run(compile_step()));
    product.bytes = made.result.output("object.o").read();
    product.diagnostics = made.result.diagnostics();
    if (captured && made.storable) {
      const bool bound = text.reads_positions || made.needs_same_text ||
                         (positions && !command_.maps_recorded_paths());
      whole_.store(std::move(*captured), product, bound ? Binding::paths : Binding::portable);
    }
    return product;
  }

private:
  bool is_clang() const { return compiler_.family == HostCompiler::Family::clang; }

  StepResult preprocess() {
    const auto& depfile = command_.outputs.depfile;
    Step step{{"preprocess"}, compiler_.tool, command_.arguments()};
    append(step.arguments, {"-E", "-o", in_step_folder("text"),
                            depfile && !depfile->system_headers ? "-MMD" : "-MD", "-MF",
                            in_step_folder("deps"), "-MT", "x"});
    step.outputs = {"text", "deps"};
    step.seconds_after = job_.expected_seconds(label_, 1);
    return job_.run(step);
  }

  Step compile_step() const {
    Step step{label_, compiler_.tool, command_.arguments()};
    append(step.arguments, {"-c", "-o", in_step_folder("object.o")});
    step.outputs = {"object.o"};
    return step;
  }

  CachedStep compile_unchanged(const StepCache& cache, const CapturedInputs& captured) {
    CachedStep made = cache.fresh(job_.run(compile_step()));
    made.needs_same_text =
        is_clang() && names_a_position(made.result.output("object.o").map().text());
    made.storable = captured.snapshot.holds(job_.engine.files);
    return made;
  }

  Digest key_for(const TextSummary& text, const StepResult& pass, const CapturedInputs& captured,
                 bool positions) const {
    const bool exact = positions || !job_.settings().cutoffs;
    Key key = host_step_key(job_, compiler_, command_.flags, whole_, positions);
    key.add("source", file_name(command_.source));
    key.add("text", exact ? text.exact() : text.tokens).add("preprocessor", pass.diagnostics().err);
    // Debug information can hold every macro, and with clang each file's checksum.
    const bool whole_files =
        positions && (is_clang() || has_flag(command_.flags, {"-g3", "-ggdb3"}));
    Hasher files;
    for (const FileTable::File& file : captured.snapshot.sources) {
      files.update(whole_files ? file->contents : file->scan.code);
    }
    if (whole_files) {
      key.add("macro", words_of(command_.flags, {HostEffect::macro}));
    }
    return key.add("files", files.digest()).digest();
  }

  Job& job_;
  const GccCommand& command_;
  WholeCache& whole_;
  const HostCompiler compiler_;
  const StepLabel label_{"host", "", true};
};

PlainRun plain_run(const GccCommand& command, const Product& ours) {
  PlainRun plain{command.arguments(), command.outputs.depfile.has_value()};
  append(plain.arguments, {"-c", "-o", in_step_folder(verify_output)});
  if (plain.writes_depfile) {
    append(plain.arguments, {command.outputs.depfile->system_headers ? "-MD" : "-MMD", "-MT", "x",
                             "-MF", in_step_folder(verify_depfile)});
  }
  // gcc's -flto draws random names, so two plain runs differ as well.
  const bool repeatable = !has_flag(command.flags, {"-flto"}) || !ElfObject::recognizes(ours.bytes);
  plain.compare = [&ours, repeatable](std::string_view bytes) -> std::optional<std::string> {
    if (!repeatable) {
      return compare_symbols(ours.bytes, bytes, [](std::string_view) { return false; });
    }
    return bytes == ours.bytes ? std::nullopt : std::optional("the objects differ");
  };
  return plain;
}

} // namespace

Expected<Reply> compile_with_gcc(Job& job, Reply& otherwise) {
  const Expected<GccCommand> command = read_gcc_command(job.request);
  if (!command) {
    return command.refusal();
  }
  if (auto refusal = begin_unit(job, command->source, command->outputs)) {
    return *refusal;
  }
  WholeCache whole(job, command->key(job), Key("result"));
  std::optional<Product> product = whole.find();
  if (!product) {
    whole.begin_compile();
    product = GccCompile(job, *command, whole).run();
  }
  if (chosen_for_verifying(job)) {
    if (auto refusal = verify(job, *product, plain_run(*command, *product), otherwise)) {
      return *refusal;
    }
  }
  const auto style = decode<DepfileStyle>(product->notes);
  return reply_with(std::move(*product), command->outputs, style);
}

} // namespace nvcc_lite
