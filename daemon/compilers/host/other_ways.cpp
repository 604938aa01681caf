#include "compilers/host/other_ways.h"

#include "compilers/shared/identify.h"
#include "compilers/shared/whole_call.h"

namespace nvcc_lite {
namespace {

using enum HostEffect;

bool is_clang(const Invocation& call) {
  return contains(file_name(real_path(call.arguments[0]).value_or("")), "clang");
}

// clang warns of these where it does not link.
bool is_for_linker(const HostFlag& flag) {
  return starts_with_any(flag.name, {"-Wl,", "-static", "-fuse-ld="}) ||
         is_one_of(flag.name,
                   {"-l", "-L", "-Xlinker", "-T", "-u", "-z", "-shared", "-rdynamic", "-pie",
                    "-no-pie", "-s", "-nostdlib", "-nostartfiles", "-nodefaultlibs"});
}

// The call's flags with one input, for a compile.
Words compile_of(const Invocation& call, const HostFlags& flags, const HostFlag& source,
                 bool keeps_linker_flags) {
  Words words{call.arguments[0]};
  for (const HostFlag& flag : flags) {
    if (&flag == &source || (flag.effect != input && flag.effect != output &&
                             (keeps_linker_flags || !is_for_linker(flag)))) {
      append(words, flag.words());
    }
  }
  return words;
}

} // namespace

std::optional<WholeCall> whole_gcc_call(const Invocation& call, const GccCommand& command,
                                        Bypass reason) {
  const HostFlags& flags = command.flags;
  Words sources = values_of(flags, input);
  const std::string language = command.chosen_language();
  if (sources.size() > 1 || (language == "none" && !command.is_header())) {
    std::erase_if(sources, [](const std::string& word) { return !is_named_like_source(word); });
  }
  const Words objects = values_of(flags, output);
  if (sources.size() != 1 || sources[0] == "-" || objects.size() > 1) {
    return std::nullopt;
  }
  Words paths = sources;
  append(paths, values_of(flags, search_folder));
  append(paths, values_of(flags, forced_header));
  const Words words = all_words(flags);
  const std::string text = join(words, " ");
  const std::string_view extension = extension_of(sources[0]);
  const std::string output_name =
      objects.empty() ? std::string(without_extension(file_name(sources[0]))) + ".o" : objects[0];
  // Profiles are written to absolute paths, and clang hashes a CUDA source's into names.
  const bool uses_profiles = contains_any(text, {"-fprofile", "coverage", "-fbranch-prob"});
  const bool is_for_gpu =
      is_one_of(language, {"cuda", "cu", "hip"}) || is_one_of(extension, {".cu", ".hip"});
  const bool may_use_pch = reason == Bypass::precompiled_header || command.is_header() ||
                           contains_any(text, {"pch", "-include"});
  return WholeCall{.arguments = arguments_below_base(call, paths),
                   .unit = {sources[0], output_name},
                   .expected = has(words, "-fsyntax-only") ? Words() : objects,
                   .names_folder = uses_profiles || is_for_gpu,
                   .compares_times =
                       may_use_pch && is_clang(call) && !has(words, "-fno-pch-timestamp")};
}

std::optional<CallParts> split_gcc_call(const Invocation& call, const GccCommand& command) {
  const HostFlags& flags = command.flags;
  const bool links = values_of(flags, compile).empty();
  const Words objects = values_of(flags, output);
  // Side outputs and depfiles are named after the program, and -x would apply to the objects too.
  if (!check_understood(flags) || objects.size() > (links ? 1 : 0) ||
      !words_of(flags, {language, depfile, target, quoted_target}).empty() ||
      (links && !words_of(flags, {dependencies}).empty()) ||
      (!objects.empty() && starts_with_any(objects[0], {"/dev/", "/proc/"}))) {
    return std::nullopt;
  }
  const bool clang_links = links && is_clang(call);
  CallParts parts{.link = {call.arguments[0]}};
  for (const HostFlag& flag : flags) {
    if (flag.effect != input) {
      append(parts.link, flag.words());
      continue;
    }
    if (flag.value == "-" || is_one_of(extension_of(flag.value), {".cu", ".hip"})) {
      return std::nullopt;
    }
    if (!is_named_like_source(flag.value)) { // An object or a library.
      if (!links) {
        return std::nullopt;
      }
      parts.link.push_back(flag.value);
      continue;
    }
    // The compiler refuses to overwrite a source, but the link would no longer name it.
    if (!objects.empty() && is_same_file(call, flag.value, objects[0])) {
      return std::nullopt;
    }
    Words& words = parts.compiles.emplace_back(compile_of(call, flags, flag, !clang_links));
    if (links) {
      parts.objects.push_back(
          temporary_object(objects.empty() ? "a.out" : objects[0], parts.compiles.size()));
      append(words, {"-c", "-o", parts.objects.back()});
      parts.link.push_back(parts.objects.back());
    }
  }
  if (!links) {
    parts.link.clear();
  } else if (clang_links) {
    parts.link.emplace_back("-Qunused-arguments");
  }
  return parts.compiles.empty() ? std::nullopt : std::optional(parts);
}

} // namespace nvcc_lite
