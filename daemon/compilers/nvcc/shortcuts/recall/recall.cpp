#include "compilers/nvcc/shortcuts/recall/recall.h"

#include "compilers/shared/failures.h"

namespace nvcc_lite {
namespace {

// Runs the preprocessor after all, at most once.
class LateContents {
public:
  LateContents(std::function<Result<Text>()> preprocess, const Digest& expected)
      : preprocess_(std::move(preprocess)), expected_(expected) {}

  Result<Blob> get() {
    const std::lock_guard lock(mutex_);
    if (!text_) {
      text_ = preprocess_();
    }
    if (!*text_) {
      return without_rejection(text_->failure());
    }
    if ((*text_)->summary.exact() != expected_) {
      return Failure{Bypass::hidden_input, "a file changed during the compile"};
    }
    return (*text_)->contents();
  }

private:
  std::function<Result<Text>()> preprocess_;
  Digest expected_;
  std::mutex mutex_;
  std::optional<Result<Text>> text_;
};

} // namespace

Recall::Recall(const CacheUse& use, const ResultCache& results, InputLog& inputs)
    : is_on_(use.call.settings.takes(Shortcut::recall)), roots_(results.command().roots),
      table_(use.cache, "texts", Reach::local) {
  if (!is_on_) {
    return;
  }
  for (const auto& match : results.matches()) {
    auto rows = table_.find(match->id);
    const auto state = rows ? use.cache.get<InputState>(match->id) : std::nullopt;
    if (!state) {
      continue;
    }
    // The looks come first, so that a change after the check is seen when the result is stored.
    const Accesses accesses = accesses_of(*state, results.place());
    if (match->snapshot.holds(use.files)) {
      inputs.add_discovered(accesses);
      state_ = match->id;
      rows_ = std::move(*rows);
      return;
    }
  }
}

Texts::Maker Recall::before(Texts::Maker preprocess, std::stop_token stop) const {
  return [this, preprocess = std::move(preprocess),
          stop = std::move(stop)](const HostCall& pass, const Pace& pace) -> Result<Text> {
    const auto row = std::ranges::find(rows_, pass.arch, &Row::arch);
    if (row == rows_.end() || row->files.size() != row->summary.files.size()) {
      return preprocess(pass, pace);
    }
    Text text{row->summary, row->roots, row->evidence};
    for (std::size_t index = 0; index < row->files.size(); ++index) {
      text.summary.files[index].name = roots_.resolve(row->files[index]);
    }
    const auto late = std::make_shared<LateContents>(
        std::bind_front(preprocess, pass, Pace{stop, pace.seconds_after}), text.summary.exact());
    text.contents = [late] { return late->get(); };
    return text;
  };
}

void Recall::remember(const Digest& state, const Plan& plan, const Texts& texts) const {
  if (!is_on_) {
    return;
  }
  std::vector<Row> rows = state == state_ ? rows_ : std::vector<Row>();
  const std::size_t known = rows.size();
  for (const HostCall* pass : plan.passes()) {
    const Text& text = texts[*pass];
    // A diagnostic names files in ways that could not be respelled for another checkout.
    if (!text.diagnostics.empty() ||
        std::ranges::find(rows, pass->arch, &Row::arch) != rows.end()) {
      continue;
    }
    Row& row = rows.emplace_back(Row{pass->arch, text.summary, {}, text.roots, text.evidence});
    for (TextFile& file : row.summary.files) {
      row.files.push_back(roots_.locate(std::exchange(file.name, {})));
    }
  }
  if (rows.size() > known) {
    table_.put(state, rows);
  }
}

} // namespace nvcc_lite
