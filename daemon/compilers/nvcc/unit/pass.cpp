#include "compilers/nvcc/unit/pass.h"

#include "compilers/host/steps.h"
#include "compilers/nvcc/unit/header_settings.h"
#include "compilers/shared/failures.h"
#include "engine/schedule/machine.h"
#include "source/device_code.h"

#include <semaphore>

namespace nvcc_lite {
namespace {

// Reading a text takes about eight times its size in memory, so only a few are read at once.
class ReadingTurn {
public:
  ReadingTurn() { turns().acquire(); }
  ReadingTurn(const ReadingTurn&) = delete;
  ~ReadingTurn() { turns().release(); }

private:
  static std::counting_semaphore<>& turns() {
    static std::counting_semaphore<> count(std::min(usable_cores(), 3U));
    return count;
  }
};

std::optional<Program> read_program(std::string_view text, const Toolkit& toolkit) {
  std::optional<TokenText> tokens = TokenText::read(text);
  return tokens ? std::make_optional<Program>(std::move(*tokens),
                                              std::bind_front(&Toolkit::origin_of, &toolkit))
                : std::nullopt;
}

} // namespace

std::optional<std::string> PassText::doubt_about(const Result<StepResult>& result) const {
  if (!pruned || !result) {
    return pruned && result.failure().rejection
               ? std::optional(result.failure().detail + " rejects the pruned text")
               : std::nullopt;
  }
  const std::string& said = result->diagnostics.err;
  if (const auto named = altered.named_in(said); !named.empty()) {
    return "a warning in " + altered.spans[named[0]].file + ", on a line that pruning changed";
  }
  // What used a function in a header may have been dropped.
  for (std::string_view rest = said; !rest.empty();) {
    const std::string_view line = take_line(rest);
    if (((contains(line, ": function \"") && contains(line, "never referenced")) ||
         contains(line, "unused-function")) &&
        !contains(line, summary.files.at(0).name)) {
      return "a warning about an unused function in a header";
    }
  }
  // These are about what the whole unit does with a class or a constant.
  if (contains_any(said, {"unused-private-field", "unused-const-variable", "unused-member-function",
                          "unused-template", "unneeded-", "ctor-dtor-privacy", "-Weffc++",
                          "suggest-final"})) {
    return "a warning that depends on unused code";
  }
  return std::nullopt;
}

struct Pass::Stored {
  PassText text{};
  Findings findings{};
  std::vector<Mark> unchecked{};
  std::vector<Location> files{}; // In place of the summary's names.

  static auto fields(auto& s) { return std::tie(s.text, s.findings, s.unchecked, s.files); }
};

Pass::Pass(const Unit& unit, const ResultCache& results, const HostCall& call, std::string arch,
           std::optional<PruningRules> rules)
    : unit_(unit), shop_(unit.shop), toolkit_(unit.toolkit), results_(results), call_(call),
      arch_(std::move(arch)), rules_(std::move(rules)) {}

Status Pass::prepare(const Pace& pace) {
  pace_ = pace;
  if (!recall()) {
    TRY_LET(text, analyse());
    text_ = std::move(text);
  }
  return Done();
}

PruningRules Pass::rules_for(const Program& program) const {
  PruningRules rules = rules_.value();
  rules.header_settings = hash_header_settings(unit_, call_, program.tokens);
  return rules;
}

Digest Pass::key(const Digest& state) const {
  return Key("pass")
      .add("state", state)
      .add("arch", arch_)
      .add_switch("pruning", rules_.has_value())
      .digest();
}

bool Pass::recall() {
  const CacheUse& use = shop_.use;
  for (const auto& match : results_.matches()) {
    auto stored = use.cache.get<Stored>(key(match->id));
    const auto state = stored ? use.cache.get<InputState>(match->id) : std::nullopt;
    if (!state || stored->files.size() != stored->text.summary.files.size()) {
      continue;
    }
    const Accesses accesses = accesses_of(*state, results_.place());
    if (!match->snapshot.holds(use.files)) {
      continue;
    }
    shop_.inputs.add_discovered(accesses);
    text_ = std::move(stored->text);
    findings_ = std::move(stored->findings);
    unchecked_ = std::move(stored->unchecked);
    for (std::size_t index = 0; index < stored->files.size(); ++index) {
      text_.summary.files[index].name = results_.command().roots.resolve(stored->files[index]);
    }
    text_.contents = [this]() -> Result<Blob> {
      const std::lock_guard lock(mutex_);
      TRY_LET(text, remade_ ? *remade_ : analyse());
      remade_ = text;
      return text.summary.exact() == text_.summary.exact()
                 ? text.contents()
                 : Failure{Bypass::hidden_input, "a file changed during the compile"};
    };
    recalled_ = true;
    return true;
  }
  return false;
}

Result<Blob> Pass::preprocessed() {
  const std::lock_guard lock(mutex_);
  if (!preprocessed_) {
    Step step = preprocess_step(toolkit_.host, call_.flags, shop_.use.call);
    step.label.arch = arch_;
    append(step.variables, unkeyed(toolkit_.variables));
    const Result<StepResult> result = shop_.steps.run(step, pace_);
    if (!result) {
      return without_rejection(result.failure());
    }
    preprocessed_ = result->output("text.ii");
    if (!recalled_) {
      diagnostics_ = result->diagnostics;
    }
  }
  return *preprocessed_;
}

PassText Pass::describe(const Blob& blob) const {
  std::string literals;
  PassText text{summarize(blob.map().text(), TextKind::preprocessed, &literals)};
  text.roots = results_.command().roots.named_in(literals);
  text.contents = [blob] { return Result<Blob>(blob); };
  return text;
}

PassText Pass::describe(PrunedText& pruned) const {
  PassText text = describe(shop_.steps.blob(pruned.text));
  text.pruned = true;
  text.altered = std::move(pruned.altered);
  text.outside_host_bodies = pruned.outside_host_bodies;
  return text;
}

Result<PassText> Pass::analyse() {
  TRY_LET(blob, preprocessed());
  const ReadingTurn turn;
  const MappedFile mapped = blob.map();
  const std::optional<Program> program = read_program(mapped.text(), toolkit_);
  std::optional<PrunedText> pruned =
      program && rules_ ? std::optional(prune(*program, rules_for(*program))) : std::nullopt;
  PassText text = pruned ? describe(*pruned) : describe(blob);
  if (recalled_) {
    return text;
  }
  if (!program) {
    findings_ = {"a text that cannot be split into declarations"};
    return text;
  }
  const DeviceCode code = find_device_code(*program);
  findings_ = {code.first,
               code.is_emitted || contains(pruned ? pruned->text : mapped.text(), "<<<"),
               code.first ? Digest() : digest_outside_toolkit(*program)};
  if (pruned) {
    unchecked_ = std::move(pruned->unchecked);
    compiled_ = std::move(pruned->compiled);
    kept_ = std::move(pruned->kept);
  }
  return text;
}

Status Pass::use_whole_text(const std::string&) {
  TRY_LET(blob, preprocessed());
  wider_.push_back(describe(blob));
  return Done();
}

Status Pass::accept(const Verdict& verdict) {
  const Verdict before = std::exchange(verdict_, verdict);
  if (!text_in_use().pruned || (!verdict.doubt && verdict.noisy == before.noisy)) {
    return Done();
  }
  if (verdict.doubt) {
    return use_whole_text(*verdict.doubt);
  }
  TRY_LET(blob, preprocessed());
  const ReadingTurn turn;
  const MappedFile mapped = blob.map();
  const Program program = read_program(mapped.text(), toolkit_).value();
  PrunedText pruned = prune(program, rules_for(program), verdict.noisy);
  wider_.push_back(describe(pruned));
  return Done();
}

// A slip of the pen is the same on any text: a missing token, or a name that nothing declares.
Result<bool> Pass::is_the_codes_own(const Rejection& rejection) {
  const std::string& said = rejection.diagnostics.err;
  if (!verdict_.complete || text_in_use().doubt_about(StepResult{rejection.diagnostics})) {
    return false;
  }
  Words unknown;
  bool has_errors = false;
  for (const std::string& line : split(said, "\n")) {
    const std::size_t at = line.find("): error");
    const Words quoted = split(at == std::string::npos ? "" : line.substr(at), "\"");
    has_errors |= !quoted.empty();
    if (quoted.size() == 3 && quoted[0].ends_with(": identifier ") &&
        quoted[2] == " is undefined") {
      unknown.push_back(quoted[1]);
    } else if (!quoted.empty() && !(quoted.size() == 2 && quoted[0].ends_with(": expected a "))) {
      return false;
    }
  }
  TRY_LET(blob, preprocessed());
  const ReadingTurn turn;
  const MappedFile mapped = blob.map();
  const Program program = read_program(mapped.text(), toolkit_).value();
  return has_errors && std::ranges::all_of(unknown, [&](const std::string& name) {
           return program.declaring[program.tokens.find(name)].empty();
         });
}

Result<StepResult> Pass::with_text(const std::function<Result<StepResult>(const PassText&)>& run) {
  Result<StepResult> result = run(text_in_use());
  const std::optional<std::string> doubt = text_in_use().doubt_about(result);
  TRY_LET(stands, !doubt   ? true
                  : result ? Result<bool>(false)
                           : is_the_codes_own(*result.failure().rejection));
  if (stands) {
    return result;
  }
  TRY(use_whole_text(*doubt));
  return run(text_in_use());
}

Result<CheckText> Pass::text_to_check(const std::vector<Mark>& marks, Templates templates) {
  TRY_LET(blob, preprocessed());
  const ReadingTurn turn;
  const MappedFile mapped = blob.map();
  const Program program = read_program(mapped.text(), toolkit_).value();
  return nvcc_lite::text_to_check(program, rules_for(program), marks, templates);
}

void Pass::remember(const Digest& state) const {
  if (!diagnostics_.empty()) {
    return;
  }
  Stored stored{text_, findings_, unchecked_};
  for (TextFile& file : stored.text.summary.files) {
    stored.files.push_back(results_.command().roots.locate(std::exchange(file.name, {})));
  }
  shop_.use.cache.put(key(state), stored);
}

} // namespace nvcc_lite
