#include "compilers/gcc/installation.h"

#include "common/files.h"
#include "compilers/shared/command_key.h"

#include <unordered_set>

namespace nvcc_lite {
namespace {

std::optional<std::string_view> after(std::string_view line, std::string_view prefix) {
  return line.starts_with(prefix) ? std::optional(line.substr(prefix.size())) : std::nullopt;
}

void read_report(std::string_view report, HostCompiler& compiler) {
  bool in_search_list = false;
  while (!report.empty()) {
    const std::string_view line = take_line(report);
    if (line.starts_with("#include ") || line.starts_with("End of search list")) {
      in_search_list = line[0] == '#';
    } else if (in_search_list) {
      compiler.builtin_folders.emplace_back(trim(line));
    } else if (const auto absent = after(line, "ignoring nonexistent directory \"")) {
      compiler.builtin_folders.emplace_back(absent->substr(0, absent->size() - 1));
    } else if (line.starts_with("gcc version ") || contains(line, "clang version ")) {
      compiler.family =
          line.starts_with("gcc") ? HostCompiler::Family::gcc : HostCompiler::Family::clang;
      compiler.version = trim(line);
    } else if (const auto specs = after(line, "Reading specs from ")) {
      compiler.files.emplace_back(*specs);
    } else if (const auto config = after(line, "Configuration file: ")) {
      compiler.files.emplace_back(*config);
    } else if (const auto chosen = after(line, "Selected GCC installation: ")) {
      compiler.files.emplace_back(
          folder_of(*chosen)); // A newer gcc there would change the headers.
    } else if (contains_any(line, {"/cc1 ", "/cc1plus ", "/cc1\" ", "/cc1plus\" "})) {
      const std::size_t end = line.find_first_of(" \"", line.find("/cc1"));
      const std::size_t start = line.find_first_not_of(" \"");
      compiler.files.emplace_back(line.substr(start, end - start));
    }
  }
}

void add_assembler(Job& job, const Words& variables, HostCompiler& compiler) {
  const std::string name(
      trim(job.ask(compiler.tool.path, {"-print-prog-name=as"}, variables).diagnostics.out));
  ProgramLookup lookup = lookup_under(name, variables, job.request);
  compiler.files.push_back(lookup.found);
  compiler.programs.push_back(std::move(lookup));
}

void add_libraries(Job& job, Words variables, HostCompiler& compiler) {
  variables.emplace_back("LD_TRACE_LOADED_OBJECTS=1");
  for (const std::string& word :
       split(job.ask(compiler.tool.path, {"--version"}, variables).diagnostics.out)) {
    if (word.starts_with('/') && starts_with_any(file_name(word), {"libclang", "libLLVM"})) {
      compiler.files.push_back(word);
    }
  }
}

HostCompiler ask(Job& job, const std::string& path, Words arguments, const std::string& source,
                 Words variables) {
  const std::string empty = job.scratch().new_folder() + "/empty" + source;
  write_file(empty, "");
  append(arguments, {"-E", "-v", empty});
  variables.emplace_back("LC_ALL=C");
  const ProcessResult result = job.ask(path, arguments, variables);
  if (!result.succeeded()) {
    throw Abandoned({Bypass::compile_failed, "the compiler refuses its flags"});
  }
  HostCompiler compiler{{}, {}, {path}, {path}};
  read_report(result.diagnostics.err, compiler);
  if (compiler.version.empty()) {
    throw Abandoned({Bypass::other_compiler, path});
  }
  if (compiler.family == HostCompiler::Family::gcc) {
    add_assembler(job, variables, compiler);
  } else {
    add_libraries(job, variables, compiler);
  }
  compiler.tool.identity = identity_of(job, compiler.files);
  return compiler;
}

} // namespace

ProgramLookup lookup_under(const std::string& name, const Words& variables,
                           const Request& request) {
  ProgramLookup lookup{name};
  const std::string own_path = request.environment.get("PATH");
  if (const std::string path = Environment{variables}.get("PATH"); path.ends_with(own_path)) {
    lookup.folders_before = path.substr(0, path.size() - own_path.size());
  }
  lookup.found = lookup.find(request.environment, request.folder).value_or("");
  return lookup;
}

Digest identity_of(Job& job, const Words& files) {
  Hasher hasher;
  for (const std::string& name : files) {
    const FileTable::File file = job.engine.files.tool(absolute_in(job.request.folder, name));
    if (!file) {
      throw Abandoned({Bypass::hidden_input, name + " cannot be read"});
    }
    hasher.update(file->contents);
  }
  return hasher.digest();
}

HostCompiler probe_host_compiler(Job& job, const std::string& path, const HostFlags& flags,
                                 std::string_view source_name, const Words& variables) {
  static Memo<HostCompiler> known(256);
  HostFlags relevant = flags;
  std::erase_if(relevant, [](const HostFlag& flag) {
    return starts_with_any(flag.name, {"-W", "-O", "-pedantic", "-fdiagnostics", "-fcolor"}) ||
           contains(flag.name, "prefix-map");
  });
  const Words arguments = words_of(relevant, {HostEffect::plain, HostEffect::language});
  const Environment& environment = job.request.environment;
  const Digest key = Key("host compiler")
                         .add("path", path)
                         .add("argument", arguments)
                         .add("language", extension_of(source_name))
                         .add("variable", variables)
                         .add("variable", steering_variables(environment))
                         .add("libraries", environment.get("LD_LIBRARY_PATH"))
                         .digest();
  const KeyLocks::Held only_one(job.engine.in_flight, key, job.stop_token());
  const auto holds = [&](const HostCompiler& compiler) {
    return programs_unchanged(compiler.programs, {{}, job.request.folder, environment}) &&
           std::ranges::all_of(compiler.files,
                               [&](const std::string& name) {
                                 return job.engine.files.tool(
                                            absolute_in(job.request.folder, name)) != nullptr;
                               }) &&
           identity_of(job, compiler.files) == compiler.tool.identity;
  };
  if (const auto found = known.find(key); found && holds(*found)) {
    return *found;
  }
  return *known.put(key,
                    ask(job, path, arguments, std::string(extension_of(source_name)), variables));
}

InputList HostCompiler::inputs_for(const HostFlags& flags) const {
  InputList inputs{{},
                   files,
                   programs,
                   values_of(flags, HostEffect::search_folder),
                   builtin_folders,
                   values_of(flags, HostEffect::forced_header)};
  if (family == Family::gcc && !has_flag(flags, {"-ffreestanding", "-nostdinc"})) {
    inputs.forced_headers.emplace_back("stdc-predef.h");
  }
  inputs.clock_in_arguments =
      contains_any(join(words_of(flags, {HostEffect::macro}), " "), {"__DATE__", "__TIME"});
  return inputs;
}

void add_pass(InputList& inputs, const TextSummary& text, const std::vector<std::uint32_t>& roots) {
  if (text.includes_binary) {
    throw Abandoned({Bypass::hidden_input, "the assembler's .incbin or .include"});
  }
  const std::unordered_set<std::string> known(inputs.sources.begin(), inputs.sources.end());
  for (const TextFile& file : text.files) {
    if (!known.contains(file.name)) {
      if (file.read) {
        inputs.sources.push_back(file.name);
      } else {
        append_new(inputs.mentioned, file.name);
      }
    }
  }
  inputs.shows_clock |= text.shows_clock;
  for (const std::uint32_t root : roots) {
    append_new(inputs.roots_in_tokens, root);
  }
}

} // namespace nvcc_lite
