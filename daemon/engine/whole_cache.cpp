#include "engine/whole_cache.h"

#include "engine/causes.h"

namespace nvcc_lite {
namespace {

constexpr std::size_t max_states = 16;

using Manifest = std::vector<Digest>;

} // namespace

struct WholeCache::Stored {
  StoredFile file{};
  RelocatableText out{};
  RelocatableText err{};
  std::vector<Location> named{}; // The files that the diagnostics name.
  Digest display{};
  std::vector<Location> dependencies{};
  std::string notes{};
  Route route = Route::full;
  std::string route_reason{};
  Words archs{};
  Words trimmed{};
  double cpu_seconds = 0;

  static auto fields(auto& s) {
    return std::tie(s.file, s.out, s.err, s.named, s.display, s.dependencies, s.notes, s.route,
                    s.route_reason, s.archs, s.trimmed, s.cpu_seconds);
  }
};

WholeCache::WholeCache(Job& job, KeyedCommand command, Key variant)
    : job_(job), command_(std::move(command.key)), manifest_key_(command_.digest()),
      roots_(std::move(command.roots)), recorded_folder_(std::move(command.recorded_folder)),
      variant_(std::move(variant)) {}

Key& WholeCache::bind_to_paths(Key& key) const {
  return key.add("root", roots_.spellings()).add("folder", recorded_folder_);
}

Digest WholeCache::result_key(const Digest& state, Binding binding) const {
  Key key = variant_;
  key.add("state", state);
  if (binding != Binding::portable) {
    bind_to_paths(key).add("bound", "paths");
  }
  if (binding == Binding::paths_and_output) {
    key.add("output", job_.record.output);
  }
  return key.digest();
}

Digest WholeCache::memo_key() const {
  return Key("memo")
      .add("command", manifest_key_)
      .add("root", roots_.spellings())
      .add("folder", job_.request.folder)
      .digest();
}

std::shared_ptr<const MatchedState> WholeCache::memorize(const Digest& id, const InputState& state,
                                                         Snapshot snapshot) {
  const std::size_t weight = snapshot.sources.size() + snapshot.folders.size() + 50;
  snapshot.sources.shrink_to_fit();
  // Files of one folder are checked faster together.
  std::ranges::sort(snapshot.sources, {}, [](const auto& file) { return folder_of(file->path); });
  return job_.engine.matched.put(memo_key(), {id, state.programs, std::move(snapshot)}, weight);
}

std::optional<Product> WholeCache::find() {
  if (job_.settings().recache || !job_.settings().direct_mode) {
    return std::nullopt;
  }
  const auto last = job_.engine.matched.find(memo_key());
  if (last && last->snapshot.holds(job_.engine.files) &&
      programs_unchanged(last->programs, place()) &&
      // A daemon that outlives its entries must not hide that a fresh one would miss them.
      (!job_.cache.writable() ||
       (job_.engine.store.touch(manifest_key_) && job_.engine.store.touch(last->id)))) {
    tried_.push_back(last->id);
    if (auto product = find_result(last)) {
      return product;
    }
  }
  const auto local = job_.cache.get<Manifest>(manifest_key_, Reach::local).value_or(Manifest());
  if (auto product = find_among(local)) {
    return product;
  }
  auto product = find_among(job_.cache.get_remote<Manifest>(manifest_key_).value_or(Manifest()));
  if (product) {
    std::rotate(tried_.begin(), tried_.end() - 1, tried_.end());
    tried_.resize(std::min(tried_.size(), max_states));
    job_.cache.put(manifest_key_, tried_, Reach::local);
  }
  return product;
}

std::optional<Product> WholeCache::find_among(const std::vector<Digest>& states) {
  for (std::size_t index = 0; index < std::min(states.size(), max_states); ++index) {
    const Digest& id = states[index];
    if (has(tried_, id)) {
      continue;
    }
    tried_.push_back(id);
    const auto state = job_.cache.get<InputState>(id);
    auto snapshot = state ? check_inputs(*state, place(), job_.engine.files) : std::nullopt;
    if (snapshot) {
      if (auto product = find_result(memorize(id, *state, std::move(*snapshot)))) {
        return product;
      }
    }
  }
  return std::nullopt;
}

std::optional<Product> WholeCache::find_result(const std::shared_ptr<const MatchedState>& match) {
  matches_.push_back(match);
  std::optional<Stored> stored;
  for (const Reach reach : {Reach::local, Reach::shared}) {
    for (const Binding binding : {Binding::portable, Binding::paths, Binding::paths_and_output}) {
      if (!stored && (reach == Reach::local || job_.remote())) {
        stored = job_.cache.get<Stored>(result_key(match->id, binding), reach);
      }
    }
  }
  if (!stored) {
    return std::nullopt;
  }
  const auto resolve_all = [&](const std::vector<Location>& locations) {
    Words paths;
    paths.reserve(locations.size());
    for (const Location& location : locations) {
      paths.push_back(roots_.resolve(location));
    }
    return paths;
  };
  const Words named = resolve_all(stored->named);
  const auto out = stored->out.resolve(named);
  const auto err = stored->err.resolve(named);
  if (!out || !err || (!(out->empty() && err->empty()) && stored->display != job_.display())) {
    return std::nullopt;
  }
  auto bytes = job_.cache.get_file(stored->file);
  if (!bytes) {
    return std::nullopt;
  }
  CompileRecord& record = job_.record;
  record.outcome = Outcome::hit;
  record.route = stored->route;
  record.route_reason = std::move(stored->route_reason);
  record.archs = std::move(stored->archs);
  record.trimmed = std::move(stored->trimmed);
  record.saved_seconds = stored->cpu_seconds;
  note_last_compile(job_, command_, variant_, match->id, roots_);
  return Product{
      std::move(*bytes), {*out, *err}, resolve_all(stored->dependencies), std::move(stored->notes)};
}

void WholeCache::begin_compile() {
  job_.history.load(job_.cache, manifest_key_, file_name(job_.record.source));
  job_.record.causes = causes_of_miss(job_, command_, variant_, !matches_.empty());
  started_ = next_file_tick();
}

bool WholeCache::changed_meanwhile(const Words& sources) const {
  return std::ranges::any_of(sources, [&](const std::string& name) {
    const FileStat stat = FileStat::of(absolute_in(job_.request.folder, name));
    return stat.kind != FileStat::Kind::file || !stat.older_than(started_);
  });
}

std::optional<CapturedInputs> WholeCache::capture(const InputList& inputs) {
  auto captured = capture_inputs(inputs, started_, place(), job_.engine.files);
  if (const auto* untracked = std::get_if<Untracked>(&captured)) {
    job_.record.causes.push_back("the whole result is not stored: " + untracked->why);
    return std::nullopt;
  }
  return std::get<CapturedInputs>(std::move(captured));
}

Digest WholeCache::store(CapturedInputs inputs, const Product& product, Binding binding) {
  const CompileRecord& record = job_.record;
  Stored stored{job_.cache.put_file(product.bytes)};
  const std::string all_diagnostics = product.diagnostics.out + product.diagnostics.err;
  Words named;
  for (const InputState::File& source : inputs.state.sources) {
    if (std::string name = roots_.resolve(source.location); contains(all_diagnostics, name)) {
      named.push_back(std::move(name));
      stored.named.push_back(source.location);
    }
  }
  stored.out = RelocatableText::from(product.diagnostics.out, named);
  stored.err = RelocatableText::from(product.diagnostics.err, named);
  if (!roots_.named_in(stored.out.without_files() + stored.err.without_files()).empty()) {
    binding = std::max(binding, Binding::paths);
  }
  stored.display = job_.display();
  for (const std::string& dependency : product.dependencies) {
    stored.dependencies.push_back(roots_.locate(dependency));
  }
  stored.notes = product.notes;
  stored.route = record.route;
  stored.route_reason = record.route_reason;
  stored.archs = record.archs;
  stored.trimmed = record.trimmed;
  for (const StepRecord& step : record.steps) {
    stored.cpu_seconds += step.cpu_seconds;
  }

  const Digest id =
      Key("state").add("command", manifest_key_).add("state", encode(inputs.state)).digest();
  job_.cache.put(result_key(id, binding), stored);
  job_.cache.put(id, inputs.state);
  {
    const KeyLocks::Held only_one(job_.engine.in_flight, manifest_key_, {});
    Manifest manifest{id};
    Manifest older = job_.cache.get<Manifest>(manifest_key_, Reach::local).value_or(Manifest());
    append(older, tried_);
    for (const Digest& other : older) {
      append_new(manifest, other);
    }
    manifest.resize(std::min(manifest.size(), max_states));
    job_.cache.put(manifest_key_, manifest);
  }
  memorize(id, inputs.state, std::move(inputs.snapshot));
  note_last_compile(job_, command_, variant_, id, roots_);
  return id;
}

} // namespace nvcc_lite
