#include "compilers/host/flags.h"

#include "compilers/host/features.h"

#include <array>

namespace nvcc_lite {
namespace {

using enum HostEffect;

constexpr std::array<HostFlagRow, 17> with_values{{
    {"-D", macro},
    {"-U", macro},
    {"-I", search_folder},
    {"-isystem", search_folder},
    {"-iquote", search_folder},
    {"-idirafter", search_folder},
    {"-include", forced_header},
    {"-imacros", forced_header},
    {"-isysroot", plain},
    {"-x", language},
    {"-o", output},
    {"-MF", depfile},
    {"-MT", target},
    {"-MQ", quoted_target},
    {"-Xlinker", plain},
    {"-L", plain},
    {"-l", plain},
}};

std::optional<Bypass> refusal_of(std::string_view word) {
  if (is_one_of(word, {"-E", "-M", "-MM", "-fsyntax-only"})) {
    return Bypass::preprocessing;
  }
  if (is_one_of(word, {"--version", "-v", "-V", "-###", "-S"}) ||
      starts_with_any(word, {"--help", "--target-help", "-print-", "--print-", "-dump"})) {
    return Bypass::not_compiling;
  }
  if (starts_with_any(word, {"-save-temps", "--save-temps"})) {
    return Bypass::keeps_intermediates;
  }
  if (starts_with_any(word, {"-include-pch", "-fpch", "-fmodule", "-emit-pch", "--precompile"})) {
    return Bypass::precompiled_header;
  }
  if (starts_with_any(word,
                      {"-gsplit-dwarf", "--coverage", "-coverage", "-ftest-coverage",
                       "-fprofile-arcs", "-fprofile-generate", "-fstack-usage", "-fdump-",
                       "-ftime-", "-fcallgraph-info", "-fsave-optimization-record", "-fopt-info",
                       "--serialize-diagnostics", "-MJ", "-aux-info", "-gen-"})) {
    return Bypass::side_output;
  }
  if (starts_with_any(
          word, {"-fprofile-use", "-fprofile-instr-use", "-fprofile-sample", "-fauto-profile",
                 "-fbranch-probabilities", "-fplugin", "-fpass-plugin", "-specs", "--specs", "-B",
                 "--config", "-fsanitize-blacklist", "-fsanitize-ignorelist", "-fsanitize-system",
                 "-wrapper", "-fsanitize-coverage-", "--warning-suppression-mappings"})) {
    return Bypass::hidden_input;
  }
  return std::nullopt;
}

bool is_known_assembler_flag(std::string_view word) {
  return is_one_of(word, {"-Wa", "--noexecstack", "--no-warn", "--fatal-warnings"}) ||
         starts_with_any(word, {"-m", "--compress-debug", "--nocompress-debug", "--gdwarf",
                                "--generate-missing-build-notes"});
}

std::optional<HostEffect> effect_of(std::string_view word) {
  if (word == "-c") {
    return compile;
  }
  if (is_one_of(word, {"-MD", "-MMD", "-MP"})) {
    return dependencies;
  }
  if (word.starts_with("-f")) {
    return effect_of_feature(word);
  }
  if (word.starts_with("-g")) {
    return is_one_of(word, {"-g0", "-grecord-gcc-switches", "-gno-record-gcc-switches"})
               ? std::optional(plain)
           : contains_any(word, {"command-line", "embed", "modules", "cc-"})
               ? std::nullopt
               : std::optional(positions);
  }
  if (word.starts_with("-Wa,")) {
    return std::ranges::all_of(split(word, ","), is_known_assembler_flag)
               ? std::optional(contains(word, "--gdwarf") ? positions : plain)
               : std::nullopt;
  }
  if (word.starts_with("-Wp,")) {
    const bool only_macros = std::ranges::all_of(split(word.substr(4), ","), [](const auto& part) {
      return part.size() > 2 && starts_with_any(part, {"-D", "-U"});
    });
    return only_macros ? std::optional(macro) : std::nullopt;
  }
  // These warnings are about comments and blank lines, which no loose key holds.
  if (starts_with_any(word, {"-Wdocumentation", "-Weverything"})) {
    return std::nullopt;
  }
  const bool known =
      (word.starts_with("-m") && !starts_with_any(word, {"-mllvm", "-module", "-mthread-model"})) ||
      starts_with_any(word,
                      {"-W", "-O", "-std=", "--std=", "-stdlib=", "--param=", "--target=",
                       "--sysroot=", "--gcc-toolchain=", "-pedantic", "-static-", "-nostd"}) ||
      is_one_of(word, {"-w", "-ansi", "-pthread", "-pipe", "-pg", "-p", "-undef", "-shared",
                       "-static", "-rdynamic", "-pie", "-no-pie", "-s", "-nodefaultlibs",
                       "-Qunused-arguments", "-no-canonical-prefixes", "-integrated-as"});
  return known ? std::optional(plain) : std::nullopt;
}

} // namespace

Words HostFlag::words() const {
  if (effect == input) {
    return {value};
  }
  return value.empty() ? Words{name} : Words{name, value};
}

std::span<const HostFlagRow> host_flags_with_values() {
  return with_values;
}

Result<HostFlags> read_host_flags(const Words& arguments) {
  HostFlags flags;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const std::string& word = arguments[at];
    const auto next = [&] { return at + 1 < arguments.size() ? arguments[++at] : ""; };
    const auto* row = std::ranges::find_if(
        with_values, [&](const HostFlagRow& each) { return word.starts_with(each.name); });
    if (const auto reason = refusal_of(word)) {
      return Failure{*reason, word};
    }
    if (word.starts_with('@') || word.empty()) {
      return Failure{Bypass::hidden_input, word};
    }
    if (!word.starts_with('-') || word == "-") {
      flags.push_back({input, "", word});
    } else if (is_one_of(word, {"--param", "--sysroot", "-target"})) {
      flags.push_back({plain, (word == "-target" ? "--target" : word) + '=' + next()});
    } else if (word == "-Xassembler") {
      const std::string value = next();
      const auto effect = contains(value, ",") ? std::nullopt : effect_of("-Wa," + value);
      if (!effect || value.empty()) {
        return Failure{Bypass::unknown_flag, join({word, value}, " ")};
      }
      flags.push_back({*effect, word, value});
    } else if (row != with_values.end()) {
      const std::string value = word == row->name ? next() : word.substr(row->name.size());
      const bool odd_folder =
          row->effect == search_folder && starts_with_any(value, {"=", "$SYSROOT"});
      if (value.empty() || odd_folder || (row->effect != plain && value.starts_with('-'))) {
        return Failure{Bypass::unknown_flag, word};
      }
      flags.push_back({row->effect, std::string(row->name), value});
    } else if (const auto effect = effect_of(word)) {
      flags.push_back({*effect, word});
    } else {
      return Failure{Bypass::unknown_flag, word};
    }
  }
  return flags;
}

Words all_words(const HostFlags& flags) {
  Words words;
  for (const HostFlag& flag : flags) {
    append(words, flag.words());
  }
  return words;
}

Words words_of(const HostFlags& flags, std::initializer_list<HostEffect> effects) {
  Words words;
  for (const HostFlag& flag : flags) {
    if (has(effects, flag.effect)) {
      append(words, flag.words());
    }
  }
  return words;
}

Words values_of(const HostFlags& flags, HostEffect effect) {
  Words values;
  for (const HostFlag& flag : flags) {
    if (flag.effect == effect) {
      values.push_back(flag.value);
    }
  }
  return values;
}

bool is_optimised(const HostFlags& flags) {
  const auto last = std::find_if(flags.rbegin(), flags.rend(),
                                 [](const HostFlag& flag) { return flag.name.starts_with("-O"); });
  return last != flags.rend() && last->name != "-O0";
}

bool has_flag(const HostFlags& flags, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(
      flags, [&](const HostFlag& flag) { return starts_with_any(flag.name, prefixes); });
}

} // namespace nvcc_lite
