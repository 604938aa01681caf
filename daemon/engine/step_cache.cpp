#include "engine/step_cache.h"

#include "common/files.h"
#include "engine/quoted_lines.h"

namespace nvcc_lite {

struct StepCache::Stored {
  struct Output {
    std::string name{};
    StoredFile file{};
    static auto fields(auto& self) { return std::tie(self.name, self.file); }
  };

  std::vector<Output> outputs{};
  RelocatableText out{};
  RelocatableText err{};
  Digest witness{};
  Cost cost{};
  Digest made_from{};
  bool needs_same_text = false;
  std::vector<TextFile> anchors{};

  static auto fields(auto& s) {
    return std::tie(s.outputs, s.out, s.err, s.witness, s.cost, s.made_from, s.needs_same_text,
                    s.anchors);
  }
};

Words StepCache::names() const {
  Words names;
  for (std::size_t index = 0; text_ != nullptr && index < text_->files.size(); ++index) {
    names.push_back(text_->files[index].name);
  }
  return names;
}

Digest StepCache::contents_behind(std::string_view diagnostics, const std::string& name) const {
  const auto facts = job_.engine.files.source(absolute_in(job_.request.folder, name));
  if (!facts) {
    return {};
  }
  const auto file = witnessed_ == Witnessed::quoted_lines ? read_file(facts->path) : std::nullopt;
  return (file ? digest_of_quoted_lines(diagnostics, *file) : std::nullopt)
      .value_or(facts->contents);
}

Digest StepCache::witness(const Stored& stored) const {
  if (stored.out.pieces.empty() && stored.err.pieces.empty()) {
    return {};
  }
  Hasher hasher;
  hasher.update(job_.display());
  std::vector<std::uint32_t> named = stored.out.files();
  append(named, stored.err.files());
  const std::string rest = stored.out.without_files() + stored.err.without_files();
  for (const std::uint32_t index : named) {
    const TextFile& file = text_->files[index];
    hasher.update_field(file_name(file.name));
    hasher.update(file.positions);
    hasher.update(contents_behind(rest, file.name));
  }
  // A name that was not recognised could be any file's, and could not be respelled.
  if (text_ != nullptr && std::ranges::any_of(text_->files, [&](const TextFile& file) {
        return contains(rest, file.name + ':') || contains(rest, file.name + '(');
      })) {
    hasher.update(text_->exact());
  }
  return hasher.digest();
}

std::optional<CachedStep> StepCache::find(const Digest& key) const {
  auto stored = job_.settings().recache ? std::nullopt : job_.cache.get<Stored>(key);
  if (!stored) {
    return std::nullopt;
  }
  const Words spellings = names();
  auto out = stored->out.resolve(spellings);
  auto err = stored->err.resolve(spellings);
  if (!out || !err || witness(*stored) != stored->witness) {
    return std::nullopt;
  }
  CachedStep step{{{0, 0, {std::move(*out), std::move(*err)}, stored->cost}},
                  stored->made_from,
                  stored->needs_same_text,
                  std::move(stored->anchors)};
  if (step.needs_same_text && !is_fresh(step)) {
    return std::nullopt;
  }
  for (const Stored::Output& output : stored->outputs) {
    const auto bytes = job_.cache.get_file(output.file);
    if (!bytes) {
      return std::nullopt;
    }
    step.result.outputs[output.name] = job_.scratch().new_blob(*bytes);
  }
  return step;
}

void StepCache::store(const Digest& key, const CachedStep& step) const {
  if (!job_.cache.writable()) {
    return;
  }
  const Words spellings = names();
  Stored stored{{},
                RelocatableText::from(step.result.diagnostics().out, spellings),
                RelocatableText::from(step.result.diagnostics().err, spellings),
                {},
                step.result.process.cost,
                step.made_from,
                step.needs_same_text,
                step.anchors};
  stored.witness = witness(stored);
  for (const auto& [name, blob] : step.result.outputs) {
    stored.outputs.push_back({name, job_.cache.put_file(blob.map().text())});
  }
  job_.cache.put(key, stored);
}

CachedStep StepCache::find_or_make(const Digest& key, const StepLabel& label,
                                   const std::function<CachedStep()>& make) const {
  std::optional<KeyLocks::Held> only_one;
  if (job_.cache.writable()) {
    only_one.emplace(job_.engine.in_flight, key, job_.stop_token());
  }
  if (auto found = find(key)) {
    job_.note_reused(label, StepSource::cached, found->result.process.cost);
    return std::move(*found);
  }
  CachedStep made = make();
  if (made.result.process.succeeded() && made.storable) {
    store(key, made);
  }
  return made;
}

CachedStep StepCache::fresh(StepResult result) const {
  return {std::move(result), text_ == nullptr ? Digest{} : text_->exact()};
}

bool StepCache::is_fresh(const CachedStep& step) const {
  return text_ == nullptr || step.made_from == text_->exact();
}

Words StepCache::moved_anchors(const CachedStep& step) const {
  Words moved;
  for (const TextFile& anchor : step.anchors) {
    if (!has(text_->files, anchor)) {
      moved.push_back(anchor.name);
    }
  }
  return moved;
}

Key exact_key(const Job& job, const Step& step) {
  Key key = job.key("step");
  key.add("tool", step.tool.identity).add("argument", step.arguments).add("output", step.outputs);
  for (const auto& [name, blob] : step.inputs) {
    key.add(name, Digest::of(blob.map().text()));
  }
  return key;
}

} // namespace nvcc_lite
