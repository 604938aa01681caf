#include "compilers/nvcc/fingerprint.h"

#include "compilers/nvcc/self_check.h"

namespace nvcc_lite {
namespace {

// Below this ratio of cicc to its front end, a miss costs more than a match saves.
constexpr double break_even = 1.6;

struct KnownPtx {
  StoredFile ptx{};
  Cost cost{};

  static auto fields(auto& self) { return std::tie(self.ptx, self.cost); }
};

struct Baseline {
  std::optional<StoredFile> text{}; // Pinned. Dropped once its fingerprint is taken.
  std::string module_id{};
  KnownPtx result{};

  static auto fields(auto& self) { return std::tie(self.text, self.module_id, self.result); }
};

Digest key_of(std::string_view kind, const Digest& flags, const Digest& code) {
  return Key(kind).add("flags", flags).add("code", code).digest();
}

// Each host declaration leaves an empty #if block, and each local is named after its position.
Digest digest_of_device_c(const Blob& file) {
  constexpr std::string_view local = "__cuda_local_var_";
  const MappedFile mapped = file.map();
  Hasher hasher;
  for (std::string_view rest = mapped.text(); !rest.empty();) {
    std::string_view line = take_line(rest);
    if (starts_with_any(line, {"# ", "#line ", "#if !defined(__CUDABE__)", "#endif"})) {
      continue;
    }
    for (std::size_t at = 0; (at = line.find(local)) != std::string_view::npos;) {
      hasher.update(line.substr(0, at + local.size()));
      line.remove_prefix(
          std::min(line.find_first_not_of("0123456789_", at + local.size()), line.size()));
    }
    hasher.update(line);
  }
  return hasher.digest();
}

// Pinning would hide an assert's place from the IR.
std::string with_assert_place(const TextLine& line, const std::string& file) {
  if (!contains(line.text, assert_place)) {
    return std::string(trim(line.text));
  }
  const std::string escaped = replace_all(replace_all(file, "\\", "\\\\"), "\"", "\\\"");
  return replace_all(trim(line.text), assert_place,
                     ", \"" + escaped + "\", " + std::to_string(line.number) + ", ");
}

// Stores the baseline's PTX under the baseline's own fingerprint.
void resolve_baseline(Job& job, Step front_end, const PlanNames& names, const Digest& flags,
                      const Digest& key, const std::stop_token& skip) {
  auto baseline = job.cache.get<Baseline>(key);
  const auto text = baseline && baseline->text ? job.cache.get_file(*baseline->text) : std::nullopt;
  if (!text) {
    return;
  }
  front_end.inputs = {{names.device_text(), job.scratch().new_blob(*text)},
                      {names.module_id(), job.scratch().new_blob(baseline->module_id)}};
  const StepResult result = job.try_run(front_end, skip);
  if (result.process.succeeded()) {
    job.cache.put(key_of("fingerprint", flags, digest_of_fingerprint(result, names)),
                  baseline->result);
    job.cache.put(key, Baseline());
  }
}

} // namespace

std::string pin_lines(std::string_view text) {
  std::string pinned;
  pinned.reserve(text.size() + text.size() / 2);
  std::string marker;
  TextReader reader(text);
  while (const auto line = reader.next()) {
    if (line->names_file) {
      std::string name(file_name(reader.file()));
      std::erase_if(name, [](char c) { return !is_identifier_char(c) && c != '.'; });
      const std::string place = "# 1 \"" + name + '"';
      const char* ending = reader.system() ? " 3\n" : "\n";
      marker = place + ending;
      // Without the nesting, headers count as the main file, and their unused functions warn.
      const bool leaves = line->text.substr(line->text.rfind('"')).starts_with("\" 2");
      if (line->enters || leaves || pinned.empty()) {
        pinned.append(place).append(line->enters ? " 1" : leaves ? " 2" : "").append(ending);
      }
    } else if (line->kind == TextLine::Kind::tokens) {
      pinned.append(marker).append(with_assert_place(*line, reader.file())).push_back('\n');
    }
  }
  return pinned;
}

Step as_front_end(Step cicc, std::string_view name) {
  cicc.label = {std::string(name), cicc.label.arch};
  std::erase_if(cicc.arguments, [](const std::string& word) {
    return is_one_of(word, {"-O0", "-O1", "-O2", "-O3"});
  });
  append(cicc.arguments, {"-lto", "-O0"});
  return cicc;
}

Step as_fingerprint(Step cicc, std::string_view name) {
  Step step = as_front_end(std::move(cicc), name);
  step.in_callers_folder = false; // The IR records the folder, and the source's name.
  const auto flag = std::ranges::find(step.arguments, "--orig_src_file_name");
  if (step.arguments.end() - flag > 1) {
    flag[1] = std::string(file_name(flag[1]));
  }
  return step;
}

Digest digest_of_fingerprint(const StepResult& front_end, const PlanNames& names) {
  return Key("device code")
      .add("ir", Digest::of(front_end.output(names.ptx()).map().text()))
      .add("c", digest_of_device_c(front_end.output(names.device_c())))
      .digest();
}

bool Fingerprints::pays(double cicc_seconds) const {
  return (unit_.job.settings().always_fingerprint ||
          cicc_seconds > break_even * front_end_seconds_) &&
         unit_.job.cache.writable() &&
         passes(SelfCheck::front_end, unit_.job, unit_.toolkit, unit_.plan) &&
         passes(SelfCheck::fingerprint, unit_.job, unit_.toolkit, unit_.plan);
}

Fingerprints::Attempt Fingerprints::try_reuse(const Step& cicc, const Digest& flags,
                                              const std::stop_token& skip) {
  const std::optional<Cost> before = unit_.job.history.find(cicc.label.text());
  if (!before || unit_.job.settings().recache || !pays(before->cpu_seconds)) {
    return {};
  }
  // One arch goes first. If the edit changed its device code, the others do not try.
  std::unique_lock scouting(mutex_);
  if (first_matched_) {
    const bool worth_trying = *first_matched_;
    scouting.unlock();
    return worth_trying ? attempt(cicc, flags, skip) : Attempt();
  }
  Attempt first = attempt(cicc, flags, skip);
  first_matched_ = first.reused.has_value();
  return first;
}

Fingerprints::Attempt Fingerprints::attempt(const Step& cicc, const Digest& flags,
                                            const std::stop_token& skip) {
  Job& job = unit_.job;
  const PlanNames& names = unit_.plan.names;
  Step step = as_fingerprint(cicc, "fingerprint");
  step.seconds_after += job.expected_seconds(cicc.label, 0);
  Blob& text = step.inputs.at(names.device_text());
  text = job.scratch().new_blob(pin_lines(text.map().text()));
  StepResult result = job.try_run(step, skip);
  // Pinning has spoilt any diagnostics.
  if (!result.process.succeeded() || !result.diagnostics().empty()) {
    return {};
  }
  const Digest digest = digest_of_fingerprint(result, names);
  auto known = job.cache.get<KnownPtx>(key_of("fingerprint", flags, digest));
  if (!known) {
    const Digest code = digest_of_device_c(result.output(names.device_c()));
    resolve_baseline(job, step, names, flags, key_of("baseline", flags, code), skip);
    known = job.cache.get<KnownPtx>(key_of("fingerprint", flags, digest), Reach::local);
  }
  const auto ptx = known ? job.cache.get_file(known->ptx) : std::nullopt;
  if (!ptx) {
    return {std::nullopt, digest};
  }
  result.outputs[names.ptx()] = job.scratch().new_blob(*ptx);
  result.process.cost = known->cost;
  job.note_reused(cicc.label, StepSource::fingerprint, known->cost);
  return {CachedStep{std::move(result), {}, false, {{"the pinned lines"}}}};
}

void Fingerprints::note(const Step& cicc, const Digest& flags, const StepResult& result,
                        const Attempt& attempt) {
  Job& job = unit_.job;
  const PlanNames& names = unit_.plan.names;
  if (!result.diagnostics().empty() || !pays(result.process.cost.cpu_seconds)) {
    return;
  }
  const KnownPtx known{job.cache.put_file(result.output(names.ptx()).map().text()),
                       result.process.cost};
  if (attempt.digest) {
    job.cache.put(key_of("fingerprint", flags, *attempt.digest), known);
    return;
  }
  const Digest key = key_of("baseline", flags, digest_of_device_c(result.output(names.device_c())));
  job.cache.put(
      key, Baseline{job.cache.put_file(pin_lines(cicc.inputs.at(names.device_text()).map().text())),
                    cicc.inputs.at(names.module_id()).read(), known});
  if (job.settings().idle_work) {
    job.engine.idle.push([&engine = job.engine, request = job.request, remote = job.remote(),
                          step = as_fingerprint(cicc, "fingerprint"), names, flags,
                          key](const std::stop_source& stop) {
      Job idle(engine, request, remote, {stop, 0, true});
      resolve_baseline(idle, step, names, flags, key, {});
    });
  }
}

} // namespace nvcc_lite
