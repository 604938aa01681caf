#include "wrapper/commands/explain.h"

#include "common/stats/journal.h"
#include "common/stats/wording.h"
#include "wrapper/commands/build.h"
#include "wrapper/commands/cache_admin.h"
#include "wrapper/commands/daemon_replies.h"
#include "wrapper/commands/format.h"
#include "wrapper/commands/remedies.h"
#include "wrapper/commands/worktree.h"
#include "wrapper/shim.h"

#include <array>
#include <ctime>
#include <set>
#include <utility>

namespace nvcc_lite {
namespace {

using Calls = std::vector<CompileRecord>;

constexpr std::size_t max_listed = 8;

std::string listed(Words items) {
  if (items.size() > max_listed) {
    const std::size_t more = items.size() - max_listed;
    items.resize(max_listed);
    items.push_back("and " + std::to_string(more) + " more");
  }
  return join(items, ", ");
}

// Leaves the working folder out of the paths in `text`.
std::string from_here(const std::string& text) {
  return replace_all(' ' + text, ' ' + as_journal_text(current_folder()) + '/', " ").substr(1);
}

std::string shortened(const std::string& path) {
  return from_here(normal_path("/", path));
}

template <typename Matches>
Calls calls_on(const Calls& journal, Matches matches) {
  Calls found;
  std::ranges::copy_if(journal, std::back_inserter(found), [&](const CompileRecord& call) {
    return !call.source.empty() &&
           (matches(call.source) || (!call.output.empty() && matches(call.output)));
  });
  return found;
}

Calls calls_named(const Calls& journal, const std::string& name, Worktrees& worktrees) {
  const std::string path = normal_path(current_folder(), name);
  const std::string spelled = as_journal_text(path);
  const std::optional<std::string> real = real_path(path);
  Calls found = calls_on(journal, [&](const std::string& other) {
    return file_name(other) == file_name(spelled) &&
           (normal_path("/", other) == spelled || (real && real_path(other) == real));
  });
  if (!found.empty()) {
    return found;
  }
  const std::string ending = '/' + as_journal_text(name);
  found = worktrees.own(
      calls_on(journal, [&](const std::string& other) { return other.ends_with(ending); }));
  std::set<std::string> sources;
  for (const CompileRecord& call : found) {
    sources.insert(printable(shortened(call.source)));
  }
  if (sources.size() > 1) {
    throw std::runtime_error(printable(name) + " fits several files (name one of them): " +
                             listed({sources.begin(), sources.end()}));
  }
  return found;
}

// "2 cubins (sm_80, sm_90)", or "cudafe++". `steps` all have one name.
std::string phrase(const std::vector<StepRecord>& steps) {
  Words archs;
  double seconds = 0;
  for (const StepRecord& step : steps) {
    seconds += step.cpu_seconds;
    if (!step.arch.empty()) {
      append_new(archs, step.arch);
    }
  }
  const std::string& name = steps[0].name;
  const auto count = static_cast<std::int64_t>(steps.size());
  const std::string which = archs.empty() ? "" : " (" + join(archs, ", ") + ')';
  if (steps[0].source == StepSource::ran) {
    return name +
           (name != "preprocess" ? which
            : count > 1          ? " x" + std::to_string(count)
                                 : "") +
           ' ' + format_seconds(seconds);
  }
  if (name == "ptxas" || name == "cicc") {
    return (name == "ptxas" ? count_of(count, "cubin") : "PTX") + which;
  }
  return name == "host" ? "the host compile" : name + which;
}

std::string steps_from(const CompileRecord& call, StepSource source,
                       const std::string& worker = "") {
  Words names;
  std::map<std::string, std::vector<StepRecord>> by_name;
  for (const StepRecord& step : call.steps) {
    if (step.source == source && step.worker == worker) {
      append_new(names, step.name);
      by_name[step.name].push_back(step);
    }
  }
  Words phrases;
  for (const std::string& name : names) {
    phrases.push_back(phrase(by_name[name]));
  }
  return join(phrases, ", ");
}

// "cudafe++ at 97%, cicc (sm_80) at 98% of the text, ..."
std::string resumed_steps(const CompileRecord& call) {
  Words phrases;
  for (const StepRecord& step : call.steps) {
    if (step.resumed_share > 0 && step.name != "self-check") {
      phrases.push_back(step.name + (step.arch.empty() ? "" : " (" + step.arch + ')') + " at " +
                        std::to_string(static_cast<int>(step.resumed_share * 100)) + '%');
    }
  }
  return phrases.empty() ? "" : listed(phrases) + " of the text, from a parked process";
}

std::string early_end_of(const CompileRecord& call) {
  if (!call.early_end) {
    return "";
  }
  const auto& [include, lost_seconds] = *call.early_end;
  return "ends at " + (include == call.source ? "the source's own code" : include) +
         "; moving that after the headers which other units share would save about " +
         format_seconds(lost_seconds);
}

// A line that sums them up, and one for each changed kernel on record.
Words kernel_lines(const CompileRecord& call) {
  const KernelCounts& counts = call.kernel_counts;
  if (counts.all == 0) {
    return {};
  }
  const std::string all = std::to_string(counts.all);
  if (!counts.compared) {
    return {all + ", with no earlier machine code to compare"};
  }
  if (counts.changed == 0) {
    return {"no machine code changed, in " + all};
  }
  Words lines{"the machine code changed in " + std::to_string(counts.changed) + " of " + all};
  for (const KernelRecord& kernel : call.kernels) {
    if (kernel.changed) {
      lines.push_back(kernel_title(kernel.name) + " (" + kernel.arch +
                      "): " + count_of(kernel.registers, "register") + ", " +
                      std::to_string(kernel.stack_bytes) + " B of stack frame, " +
                      format_size(kernel.code_bytes) + " of code");
    }
  }
  if (const std::size_t shown = lines.size() - 1; shown < counts.changed) {
    lines.push_back("and " + std::to_string(counts.changed - shown) + " smaller");
  }
  return lines;
}

std::string result_of(const CompileRecord& call) {
  switch (call.outcome) {
  case Outcome::hit:
    return "a hit: the whole result was cached, and nothing ran";
  case Outcome::steps_hit:
    return "a hit: every compile step was reused";
  case Outcome::partial:
    return "partly reused";
  case Outcome::miss:
    return "a miss: nothing was reused";
  case Outcome::bypass:
    break;
  }
  return call.bypass == Bypass::compile_failed
             ? "failed, with the compiler's own diagnostics"
             : "bypassed: the real compiler ran the call unchanged";
}

std::string route_of(const CompileRecord& call) {
  const std::string& reason = call.route_reason;
  if (call.route == Route::host_direct) {
    return "kernel-free, so no device compiler runs";
  }
  if (call.route == Route::host_split) {
    return "kernel-free, as cicc confirms" + (reason.empty() ? "" : " (" + reason + ')');
  }
  return reason.empty() ? "" : "needs the device compiler: " + reason;
}

std::string bypass_of(const CompileRecord& call) {
  return call.bypass ? reason_with_detail(*call.bypass, call.detail) : "";
}

// Kokkos's nvcc_wrapper follows each compile with a call for its dependencies alone.
const CompileRecord& last_compile_among(const Calls& calls) {
  const auto found = std::find_if(calls.rbegin(), calls.rend(), [](const CompileRecord& call) {
    return call.bypass != Bypass::preprocessing;
  });
  return found == calls.rend() ? calls.back() : *found;
}

// A first compile here that another worktree's result did not serve.
std::string sibling_of(const CompileRecord& call, const Calls& journal, Worktrees& worktrees) {
  if (!has(call.causes, first_compile) || call.outcome == Outcome::steps_hit) {
    return "";
  }
  Calls earlier;
  std::ranges::copy_if(journal, std::back_inserter(earlier), [&](const CompileRecord& other) {
    return other.start < call.start && file_name(other.source) == file_name(call.source);
  });
  const std::optional<std::string> root = worktrees.sibling_with(call.source, earlier);
  return root ? "it was compiled in the worktree " + *root +
                    " too; if files and flags are the same there, set base_dir to share results "
                    "that hold paths"
              : "";
}

// As a shell would take it.
std::string as_command(Words words) {
  for (std::string& word : words) {
    if (word.empty() || word.find_first_of(" \t\n\"'\\$`&|;<>()*?[]{}#~!") != std::string::npos) {
      word = '\'' + replace_all(word, "'", "'\\''") + '\'';
    }
  }
  return join(words, " ");
}

// A call may be bypassed before its source is known, and so may be the one that is asked about.
std::string unnamed_bypass_after(const Calls& journal, double time) {
  constexpr std::array no_compiles{Bypass::not_compiling, Bypass::linking, Bypass::preprocessing};
  const auto found = std::find_if(journal.rbegin(), journal.rend(), [&](const CompileRecord& call) {
    return call.start > time && call.source.empty() && call.bypass &&
           !has(no_compiles, call.bypass);
  });
  return found == journal.rend()
             ? ""
             : "a call was bypassed before its source was known: " + bypass_of(*found);
}

Section explanation(const CompileRecord& call, const Words& other_outputs,
                    const std::string& later) {
  Section section{shortened(call.source.empty() ? call.compiler : call.source) +
                  (call.output.empty() ? "" : " -> " + shortened(call.output))};
  const auto add = [&](const char* label, const std::string& text) {
    if (!text.empty()) {
      section.rows.push_back({label, from_here(text)});
    }
  };
  add("Result", result_of(call));
  add("Why", bypass_of(call));
  for (const std::string& cause : call.causes) {
    add(section.rows.size() == 1 ? "Why" : "", cause);
  }
  if (call.whole_only) {
    add("No steps",
        "only the whole result is cached: " + reason_with_detail(*call.whole_only, call.detail));
  }
  if (const std::optional<Bypass> loss = call.bypass ? call.bypass : call.whole_only) {
    add("Remedy", std::string(remedy_for(*loss)));
  }
  add("Command", as_command(call.command));
  section.rows.insert(section.rows.end(), call.folder.empty() ? 0 : 1, {"Folder", call.folder});
  add("Ran", steps_from(call, StepSource::ran));
  add("Resumed", resumed_steps(call));
  add("Shared start", early_end_of(call));
  std::map<std::string, StepRecord> by_worker;
  for (const StepRecord& step : call.steps) {
    by_worker[step.worker].sent_bytes += step.sent_bytes;
    by_worker[step.worker].received_bytes += step.received_bytes;
  }
  by_worker.erase("");
  for (const auto& [worker, sum] : by_worker) {
    add("Remote", steps_from(call, StepSource::ran, worker) + " on " + worker + "; sent " +
                      format_size(sum.sent_bytes) + ", received " +
                      format_size(sum.received_bytes));
  }
  for (const std::string& why : call.not_sent) {
    add("Not remote", why);
  }
  const std::string unchanged = steps_from(call, StepSource::fingerprint);
  add("Reused", unchanged.empty() ? "" : unchanged + ", since the device code did not change");
  add("Reused", steps_from(call, StepSource::cached));
  for (const char* label = "Kernels"; const std::string& line : kernel_lines(call)) {
    add(std::exchange(label, ""), line);
  }
  add("Strategy", call.strategy);
  add("Route", route_of(call));
  add("Archs", join(call.archs, ", "));
  add("Trimmed", join(call.trimmed, ", "));
  add("Not trimmed", call.untrimmed);
  add("Verified", call.verified && !call.bypass ? "the same as the plain compiler's" : "");
  const double age = static_cast<double>(std::time(nullptr)) - call.start - call.seconds;
  add("Time",
      format_seconds(call.seconds) + ", " + (age < 1 ? "just now" : format_seconds(age) + " ago") +
          (call.saved_seconds > 0 ? "; saved " + format_seconds(call.saved_seconds) + " of CPU time"
                                  : ""));
  add("Also into", listed(other_outputs));
  add("Since", later);
  return section;
}

} // namespace

void explain_bypasses(const Settings& settings) {
  std::vector<Section> sections;
  for (const CompileRecord& call :
       last_build(Worktrees(current_folder()).without_siblings(read_recent_calls(settings)))) {
    if (call.bypass) {
      sections.push_back(explanation(call, {}, ""));
    }
  }
  print(sections.empty() ? "No call of the last build was bypassed.\n" : as_text(sections));
}

void explain_file(const Settings& settings, const std::string& name, bool with_keys) {
  const Calls journal = read_recent_calls(settings);
  Worktrees worktrees(current_folder());
  const Calls calls =
      name.empty() ? worktrees.own(calls_on(journal, [](const std::string&) { return true; }))
                   : calls_named(journal, name, worktrees);
  if (calls.empty()) {
    const std::string unnamed = printable(unnamed_bypass_after(journal, 0));
    throw std::runtime_error(
        "no recent compile " + (name.empty() ? "" : "of " + printable(name) + ' ') +
        "is recorded in " + settings.cache_dir +
        (unnamed.empty() ? " (build through nvcc-lite first, with the stats setting on)"
                         : ", but " + unnamed));
  }
  const CompileRecord& last = last_compile_among(calls);
  std::set<std::string> other_outputs;
  for (const CompileRecord& call : calls) {
    if (call.source == last.source && call.output != last.output && !call.output.empty()) {
      other_outputs.insert(shortened(call.output));
    }
  }
  Section section =
      explanation(last, {other_outputs.begin(), other_outputs.end()},
                  unnamed_bypass_after(worktrees.without_siblings(journal), last.start));
  if (std::string sibling = sibling_of(last, journal, worktrees);
      !sibling.empty() && settings.base_dir.empty()) {
    section.rows.push_back({"Elsewhere", std::move(sibling)});
  }
  print(as_text({section}));
  if (with_keys) {
    print('\n' + as_text(ask_keys(settings, last.source, last.output)));
  }
}

} // namespace nvcc_lite
