#include "compilers/host/driver.h"

#include "compilers/host/command.h"
#include "compilers/host/steps.h"
#include "compilers/shared/elf.h"
#include "compilers/shared/failures.h"
#include "compilers/shared/layouts.h"
#include "compilers/shared/outlines.h"
#include "compilers/shared/step_kinds.h"

namespace nvcc_lite {
namespace {

// The compile reads the files again. Their outlines hold what it may see besides the tokens.
struct Sources {
  Sources(const CacheUse& use, const TextSummary& text, const Words& macros) {
    const Outline command_line = outline_of_macros(macros);
    std::vector<std::shared_ptr<const Outline>> owned;
    std::vector<const Outline*> all{&command_line};
    Hasher code;
    Hasher bytes;
    reads_clock = command_line.reads_clock;
    for (const TextFile& file : text.files) {
      if (const auto facts =
              file.read ? use.files.file(absolute_in(use.call.folder, file.name)) : nullptr) {
        const Outline& outline =
            *all.emplace_back(owned.emplace_back(outline_of_file(use, file.name)).get());
        code.update(outline.code);
        code.update(file.system ? 1 : 0);
        bytes.update(facts->contents);
        changes_target |= outline.changes_target && !file.system;
        reads_clock |= outline.reads_clock;
      }
    }
    code.update(digest_of_used_macros(all));
    outlines = code.digest();
    contents = Key("files")
                   .add("bytes", bytes.digest())
                   .add("outlines", outlines)
                   .add("macro", macros)
                   .digest();
  }

  Digest outlines;
  Digest contents;
  bool changes_target = false; // Then the compile may take branches that the preprocessor did not.
  bool reads_clock = false;
};

class GccDriver : public Driver {
public:
  explicit GccDriver(const Workshop& shop) : shop_(shop), call_(shop.use.call) {}

  Result<UnitFiles> parse() override {
    TRY_LET(command, read_gcc_command(call_));
    command_ = std::move(command);
    return UnitFiles{command_.source, command_.outputs};
  }

  Result<KeyedCommand> key() override { return command_.key(call_); }

  Result<Built> build(const ResultCache& results) override {
    TRY_LET(compiler,
            probe_host_compiler(shop_, call_.arguments[0], command_.flags, command_.source));
    compiler_ = std::move(compiler);
    TRY_LET(pass, preprocess());
    std::string literals;
    const TextSummary text =
        summarize(pass.output("text.ii").map().text(), TextKind::sample, &literals);
    Built built{.evidence = {.macros = macro_definitions(command_.flags),
                             .fixed_places = compiler_.builtin_folders}};
    append(built.evidence.fixed_places, compiler_.files);
    built.evidence.add(text, results.command().roots.named_in(literals));
    dependencies_ = parse_depfile(pass.output("deps").read());

    const Sources sources(shop_.use, text, built.evidence.macros);
    const bool hidden_positions =
        sources.changes_target || (compiler_.is_clang() && text.names_types);
    const bool positions = hidden_positions || shows_positions(command_.flags, text);
    Step step = compile_step(compiler_, command_.flags, call_,
                             positions ? std::optional(results.command().paths()) : std::nullopt);
    append(step.arguments, unkeyed(listing_flags()));
    step.outputs.emplace_back("deps");
    step.layout = layout_of(text, Layout::Quoting::whole_files);
    step.inputs["the text"] = input_of(text, positions || !call_.settings.cutoffs, nullptr);
    step.inputs["the preprocessor"] = {"its diagnostics", Digest::of(pass.diagnostics.err)};
    // Debug information can hold every macro, and with clang each file's checksum.
    const bool whole_files =
        sources.changes_target || text.includes_binary ||
        (positions && (compiler_.is_clang() || has_flag(command_.flags, {"-g3", "-ggdb3"})));
    step.inputs["the files"] =
        whole_files ? Input{"bytes", sources.contents} : Input{"outlines", sources.outlines};

    const Result<StepResult> made = shop_.steps.find_or_make(step, {shop_.stop}, [&] {
      return compile(step, !(sources.reads_clock && text.shows_clock));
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
        return compare_symbols(ours.bytes, bytes, [](const ElfSymbol&) { return false; });
      }
      return bytes == ours.bytes ? std::nullopt : std::optional("the objects differ");
    };
    return plain;
  }

  DepfileStyle depfile_style(const Product& product) const override {
    return decode<DepfileStyle>(product.notes);
  }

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
    Result<StepResult> pass = shop_.steps.run(
        step, {shop_.stop, shop_.steps.expected_seconds(step_label(StepKind::host), 1)});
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

  Result<StepResult> compile(const Step& step, bool repeatable) {
    TRY_LET(result, shop_.steps.run(step, {shop_.stop}));
    dependencies_ = parse_depfile(result.output("deps").read());
    result.outputs.erase("deps");
    result.shows_positions = names_a_position(compiler_, result);
    result.storable &= repeatable;
    return std::move(result);
  }

  const Workshop& shop_;
  const Invocation& call_;
  GccCommand command_;
  HostCompiler compiler_;
  Words dependencies_;
};

} // namespace

std::unique_ptr<Driver> make_gcc_driver(const Workshop& shop) {
  return std::make_unique<GccDriver>(shop);
}

} // namespace nvcc_lite
