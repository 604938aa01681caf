#include "compilers/nvcc/unit/dropped_code.h"

#include <cstring>
#include <unordered_set>

namespace nvcc_lite {
namespace {

using Marks = std::vector<Mark>; // Sorted, but for a stored set, which is in the order of learning.

constexpr std::size_t max_marks = 200'000;

Marks known_in(StepRunner& steps, const Step& set) {
  const std::optional<StepResult> found = steps.find(set);
  const std::string bytes = found ? found->output("marks").read() : "";
  Marks marks(bytes.size() / sizeof(Mark));
  std::copy_n(bytes.data(), marks.size() * sizeof(Mark), reinterpret_cast<char*>(marks.data()));
  return marks;
}

void learn(StepRunner& steps, const Step& set, const Marks& more) {
  static std::mutex mutex;
  const std::lock_guard one_writer(mutex);
  Marks marks = known_in(steps, set);
  append(marks, more);
  const std::span newest = std::span(marks).last(std::min(marks.size(), max_marks));
  steps.store(set, {.outputs = {{"marks", steps.blob({reinterpret_cast<const char*>(newest.data()),
                                                      newest.size_bytes()})}}});
}

Marks without(const Marks& marks, Marks others) {
  std::ranges::sort(others);
  Marks rest;
  std::ranges::set_difference(marks, others, std::back_inserter(rest));
  return rest;
}

// A set holds a clean declaration's mark, and a noisy one's complement.
Marks complements(Marks marks) {
  std::ranges::for_each(marks, [](Mark& mark) { mark = ~mark; });

  return marks;
}

// A template warns once, so its warning for one user would hide that for another.
bool comes_from_template(std::string_view warnings) {
  return contains_any(warnings, {"instantiation of", "required from"});
}

// The marks that one check has taken on.
class Claim {
public:
  // If others have taken them all, it waits for one of those to end, and takes none.
  Claim(const Step& set, const Marks& wanted, const std::stop_token& stop)
      : salt_(key_of(set).digest().low) {
    std::unique_lock lock(mutex);
    std::ranges::copy_if(wanted, std::back_inserter(marks),
                         [&](Mark mark) { return taken.insert(mark ^ salt_).second; });
    if (marks.empty() &&
        !released.wait(lock, stop, [&] { return !taken.contains(wanted[0] ^ salt_); })) {
      throw Cancelled();
    }
  }
  Claim(const Claim&) = delete;
  ~Claim() {
    const std::lock_guard lock(mutex);
    std::ranges::for_each(marks, [&](Mark mark) { taken.erase(mark ^ salt_); });
    released.notify_all();
  }

  Marks marks;

private:
  static inline std::mutex mutex;
  static inline std::condition_variable_any released;
  static inline std::unordered_set<Mark> taken;
  Mark salt_;
};

Result<Verdict> check_once(const Workshop& shop, Pass& pass, const DroppedCodeCheck& check,
                           const Marks& marks, Templates templates) {
  TRY_LET(chosen, pass.text_to_check(marks, templates));
  const Blob blob = shop.steps.blob(std::exchange(chosen.text, {}));
  const Result<Diagnostics> said =
      check.run({.summary = summarize(blob.map().text(), TextKind::preprocessed),
                 .contents = [&] { return Result<Blob>(blob); }});
  // A cold build checks these declarations with the templates, and has to come to the same verdict.
  if (!said && said.failure().rejection && chosen.lacks_templates) {
    return check_once(shop, pass, check, marks, Templates::always);
  }
  if (!said) {
    return said.failure().rejection
               ? Result<Verdict>(Verdict{.doubt = "an error in code that is not used"})
               : said.failure();
  }
  if (comes_from_template(said->err)) {
    return Verdict{.doubt = "a warning from a template, in code that is not used"};
  }
  Words warnings = split(said->err, "\n");
  std::erase_if(warnings, [](const std::string& line) {
    return !contains(line, "warning") && !contains(line, "remark");
  });
  // A warning elsewhere is about kept code, and the compile itself gives it.
  Verdict verdict;
  for (const std::size_t index : chosen.checked.named_in(join(warnings, "\n"))) {
    verdict.noisy.push_back(chosen.marks[index]);
  }
  return verdict;
}

} // namespace

StepWords flags_for_all_units(const ToolCall& call) {
  StepWords flags;
  for (std::size_t at = 0; at < call.arguments.size(); ++at) {
    const std::string& word = call.arguments[at];
    if (word.ends_with("_name") || word == "--frandom-seed") {
      ++at;
    } else if (!word.starts_with(step_folder)) {
      flags.emplace_back(word);
    }
  }
  return flags;
}

void learn_from_compile(const Workshop& shop, const Pass& pass, const std::vector<Step>& sets,
                        const std::string& warnings) {
  // In another language or format, a template's warning would go unnoticed.
  if (!warnings.empty() &&
      (comes_from_template(warnings) || !contains_any(warnings, {"warning:", "warning #"}))) {
    return;
  }
  Marks clean;
  for (const auto& [file, marks] : pass.compiled()) {
    if (!contains(warnings, file)) {
      append(clean, marks);
    }
  }
  std::ranges::sort(clean);
  for (const Step& set : sets) {
    clean = clean.empty() ? clean : without(clean, known_in(shop.steps, set));
  }
  if (!clean.empty()) {
    learn(shop.steps, sets[0], clean);
  }
}

Result<Verdict> check_dropped_code(const Workshop& shop, Pass& pass, const DroppedCodeCheck& check,
                                   const std::stop_token& stop) {
  Verdict verdict;
  Marks unknown = pass.unchecked();
  const auto apply = [&](const Marks& known) {
    const Marks not_noisy = without(unknown, complements(known));
    append(verdict.noisy, without(unknown, not_noisy));
    std::ranges::sort(verdict.noisy);
    unknown = without(not_noisy, known);
  };
  for (;;) {
    for (const Step& set : check.sets) {
      apply(unknown.empty() ? Marks() : known_in(shop.steps, set));
    }
    if (unknown.empty() || !check.run) {
      verdict.complete = unknown.empty();
      return verdict;
    }
    const Claim claim(check.sets[0], unknown, stop);
    if (!claim.marks.empty()) {
      TRY_LET(found, check_once(shop, pass, check, claim.marks, Templates::if_needed));
      if (found.doubt) {
        return found;
      }
      Marks learned = without(claim.marks, found.noisy);
      append(learned, complements(found.noisy));
      learn(shop.steps, check.sets[0], learned);
      apply(learned);
    }
  }
}

} // namespace nvcc_lite
