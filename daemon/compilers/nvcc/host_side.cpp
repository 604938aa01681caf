#include "compilers/nvcc/host_side.h"

#include "compilers/gcc/step_key.h"

namespace nvcc_lite {
namespace {

constexpr std::string_view runtime_includes = R"(#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wcast-qual"
#define __NV_CUBIN_HANDLE_STORAGE__ static
#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#include "crt/host_runtime.h"
#pragma GCC diagnostic pop
)";

void require_known_includes(std::string_view text, const PlanNames& names) {
  constexpr std::string_view directive = "\n#include ";
  for (std::size_t at = 0; (at = find_in(text, directive, at)) != std::string_view::npos;) {
    std::string_view rest = text.substr(at += directive.size());
    const std::string_view line = trim(take_line(rest));
    if (line.size() < 2 || !is_one_of(line.substr(1, line.size() - 2),
                                      {names.stub(), names.fatbin_c(), "crt/host_runtime.h"})) {
      throw Abandoned({Bypass::unknown_plan, "generated code includes " + std::string(line)});
    }
  }
}

} // namespace

HostSide::HostSide(const Unit& unit, Pass& pass)
    : unit_(unit), plan_(*unit.plan.host), pass_(pass), cache_(unit.job, &pass.summary()),
      positions_(shows_positions(plan_.compile.flags, pass.summary())),
      generated_(
          cache_.find_or_make(cudafe_key(), {"cudafe++", "", true}, [&] { return run_cudafe(); })) {
  find_runtime_headers();
}

Digest HostSide::cudafe_key() const {
  const TextSummary& text = pass_.summary();
  const bool exact = positions_ || plan_.cudafe.positions || unit_.needs_exact(text);
  return unit_.front_end_key("cudafe++", unit_.toolkit.cudafe, plan_.cudafe)
      .add("text", exact ? text.exact() : text.tokens)
      .digest();
}

CachedStep HostSide::run_cudafe() {
  const PlanNames& names = unit_.plan.names;
  Step step =
      unit_.toolkit.step({"cudafe++", "", true}, unit_.toolkit.cudafe, plan_.cudafe.arguments);
  step.inputs = {{names.host_text(), pass_.text()}};
  step.outputs = {names.generated(), names.module_id()};
  step.seconds_after =
      unit_.job.expected_seconds({"cicc", label_of(unit_.plan.devices.back().arch)}, 20) +
      unit_.job.expected_seconds({"host"}, 0);
  return cache_.fresh(unit_.job.run(step));
}

void HostSide::find_runtime_headers() {
  Step step = unit_.toolkit.step({"runtime headers"}, unit_.toolkit.host.tool,
                                 all_words(plan_.compile.flags));
  append(step.arguments, {"-E", in_step_folder("runtime.cpp"), "-o", in_step_folder("text.ii")});
  step.inputs = {
      {"runtime.cpp", unit_.job.scratch().new_blob(std::string(runtime_includes) +
                                                   "#include \"fatbinary_section.h\"\n")}};
  step.outputs = {"text.ii"};
  step.seconds_after = 1e3;
  runtime_ = summarize(unit_.job.run(step).output("text.ii").map().text(), TextKind::preprocessed);
  std::erase_if(runtime_.files, [](const TextFile& file) {
    return !file.read || file.name.starts_with(step_folder);
  });
}

void HostSide::add_to(InputList& inputs) const {
  add_pass(inputs, runtime_, {});
  append(inputs.forced_headers, {"crt/host_runtime.h", "fatbinary_section.h"});
}

CachedStep HostSide::compile_with(const Blob& stub, const Blob& fatbin_c) {
  Job& job = unit_.job;
  const PlanNames& names = unit_.plan.names;
  const Blob& generated = generated_.result.output(names.generated());
  Key key = host_step_key(job, unit_.toolkit.host, plan_.compile.flags, unit_.whole, positions_);
  key.add("macro", words_of(plan_.compile.flags, {HostEffect::macro})).add("name", names.stem);
  key.add("fatbin", Digest::of(fatbin_c.map().text()));

  TextSummary text;
  for (const Blob* part : {&generated, &stub}) {
    const MappedFile mapped = part->map();
    require_known_includes(mapped.text(), names);
    const TextSummary summary = summarize(mapped.text(), TextKind::generated);
    key.add("text", positions_ || !job.settings().cutoffs ? summary.exact() : summary.tokens);
    append(text.files, summary.files);
  }
  Words headers;
  for (const TextFile& header : runtime_.files) {
    const auto file = job.engine.files.source(absolute_in(job.request.folder, header.name));
    key.add("header", file ? file->contents : Digest{});
    headers.push_back(header.name);
  }

  const StepCache cache(job, &text, Witnessed::quoted_lines);
  const StepLabel label{"host", "", true};
  return cache.find_or_make(key.digest(), label, [&] {
    Step step = unit_.toolkit.step(label, unit_.toolkit.host.tool, all_words(plan_.compile.flags));
    append(step.arguments,
           {"-c", in_step_folder(names.generated()), "-o", in_step_folder("object.o")});
    step.inputs = {
        {names.generated(), generated}, {names.stub(), stub}, {names.fatbin_c(), fatbin_c}};
    step.outputs = {"object.o"};
    CachedStep made = cache.fresh(job.run(step));
    made.needs_same_text = unit_.toolkit.host.family == HostCompiler::Family::clang &&
                           names_a_position(made.result.output("object.o").map().text());
    made.storable = !unit_.whole.changed_meanwhile(headers);
    return made;
  });
}

CachedStep HostSide::compile(const StubSource& stub, const Blob& fatbin_c) {
  const Blob first_stub = stub(positions_);
  CachedStep object = compile_with(first_stub, fatbin_c);
  if (positions_ || (object.result.diagnostics().empty() && !object.needs_same_text)) {
    return object;
  }
  // Positions show after all, and those in reused generated code may be out of date.
  const bool stale = !cache_.is_fresh(generated_);
  if (stale) {
    CachedStep again = run_cudafe();
    cache_.store(cudafe_key(), again);
    if (again.result.output(unit_.plan.names.module_id()).read() != module_id().read()) {
      throw Abandoned({Bypass::unknown_plan, "the module id is not repeatable"});
    }
    generated_ = std::move(again);
  }
  const Blob placed = stub(true);
  return stale || placed.path != first_stub.path ? compile_with(placed, fatbin_c) : object;
}

CachedStep HostSide::compile_without_device_code() {
  Blob stub = unit_.job.scratch().new_blob(runtime_includes);
  return compile([&](bool) { return stub; }, unit_.job.scratch().new_blob(""));
}

} // namespace nvcc_lite
