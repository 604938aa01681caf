#include "compilers/host/installation.h"

#include "compilers/shared/command_key.h"
#include "compilers/shared/identify.h"
#include "compilers/shared/step_kinds.h"

namespace nvcc_lite {
namespace {

void read_report(std::string_view report, HostCompiler& compiler) {
  constexpr std::string_view absent = "ignoring nonexistent directory \"";
  bool in_search_list = false;
  while (!report.empty()) {
    const std::string_view line = take_line(report);
    if (line.starts_with("#include ") || line.starts_with("End of search list")) {
      in_search_list = line[0] == '#';
    } else if (in_search_list) {
      compiler.builtin_folders.emplace_back(trim(line));
    } else if (line.starts_with(absent)) {
      compiler.builtin_folders.emplace_back(
          line.substr(absent.size(), line.size() - absent.size() - 1));
    } else if (line.starts_with("gcc version ") || contains(line, "clang version ")) {
      compiler.family =
          line.starts_with("gcc") ? HostCompiler::Family::gcc : HostCompiler::Family::clang;
      compiler.version = trim(line);
    }
  }
  // gcc names a system header by its real path, where that is shorter.
  for (const std::string& folder : Words(compiler.builtin_folders)) {
    append_new(compiler.builtin_folders, real_path(folder).value_or(folder));
  }
}

Result<HostCompiler> describe_run(const Prober& prober, const std::string& path,
                                  const StepResult& result) {
  HostCompiler compiler{.tool = {path, prober.digest_of_files(result.accesses)}};
  read_report(result.diagnostics.err, compiler);
  for (const auto& [name, access] : result.accesses.looked) {
    if (access.looks.contents && !access.found_nothing()) {
      compiler.tool.files.push_back(name);
      compiler.starts_scripts |= access.looks.run && !is_elf(name);
      if (access.looks.run) {
        compiler.programs.push_back(name);
      }
    }
  }
  return compiler;
}

} // namespace

Result<HostCompiler> probe_host_compiler(Prober& prober, const std::string& path,
                                         const HostFlags& flags, std::string_view source_name,
                                         const Words& variables, const Digest& surroundings) {
  HostFlags relevant = flags;
  std::erase_if(relevant, [](const HostFlag& flag) {
    return starts_with_any(
               flag.name, {"-W", "-O", "-pedantic", "-fdiagnostics", "-fcolor", "-frandom-seed"}) ||
           contains(flag.name, "prefix-map");
  });
  const auto ask = [&](const std::string& empty, const Words& action) {
    Step step{
        step_label(StepKind::question),
        {path},
        Locality::question,
        keyed(words_of(relevant, {HostEffect::plain, HostEffect::positions, HostEffect::language})),
        keyed(host_steering_variables(prober.call().environment))};
    append(step.arguments, keyed(action));
    append(step.arguments, {in_step_folder(empty), "-o", in_step_folder("empty.out")});
    append(step.variables, keyed(variables));
    step.variables.emplace_back("LC_ALL=C");
    step.inputs[empty].contents = [&] { return Result<Blob>(prober.scratch().new_blob("")); };
    return prober.remembered<HostCompiler>(Key("host compiler").add("surroundings", surroundings),
                                           step,
                                           std::bind_front(describe_run, std::cref(prober), path));
  };
  TRY_LET(compiler, ask("empty" + std::string(extension_of(source_name)), {"-E", "-v"}));
  if (compiler.version.empty()) {
    return Failure{Bypass::other_compiler, path};
  }
  // gcc records the flags that shape the code, and clang its whole command line.
  if (compiler.is_clang() && has_flag(flags, {"-grecord-gcc-switches"})) {
    return Failure{Bypass::unknown_flag, "-grecord-gcc-switches"};
  }
  if (!compiler.is_clang()) {
    TRY_LET(assembler, ask("empty.s", {"-c", "-x", "assembler"}));
    compiler.tool.identity = Key("gcc")
                                 .add("compiler", compiler.tool.identity)
                                 .add("assembler", assembler.tool.identity)
                                 .digest();
    append(compiler.tool.files, assembler.tool.files);
    append(compiler.programs, assembler.programs);
    compiler.starts_scripts |= assembler.starts_scripts;
  }
  return std::move(compiler);
}

} // namespace nvcc_lite
