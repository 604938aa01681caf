#include "engine/results/result_cache.h"

#include "engine/results/last_compile.h"

namespace nvcc_lite {
namespace {

constexpr std::size_t max_states = 16;
// A result in use keeps its steps from eviction. Marking them on every hit would slow each hit.
constexpr std::chrono::minutes refresh_interval{10};

using Manifest = std::vector<Digest>;

Digest digest_of_times(const Words& files) {
  Hasher hasher;
  for (const std::string& path : files) {
    hasher.update(std::chrono::floor<std::chrono::seconds>(FileStat::of(path).modified).count());
  }
  return hasher.digest();
}

} // namespace

struct ResultCache::Stored {
  StoredFile file{};
  RelocatableText out{};
  RelocatableText err{};
  std::vector<Location> named{}; // The files that the diagnostics name.
  Digest display{};
  std::vector<Location> dependencies{};
  std::string notes{};
  Makeup makeup{};
  UsedEntries parts{};
  double cpu_seconds = 0;
  Words dated{};
  Digest times{}; // Of those files.

  static auto fields(auto& s) {
    return std::tie(s.file, s.out, s.err, s.named, s.display, s.dependencies, s.notes, s.makeup,
                    s.parts, s.cpu_seconds, s.dated, s.times);
  }
};

Digest KeyedCommand::paths() const {
  return Key("paths").add("root", roots.spellings()).add("folder", recorded_folder).digest();
}

ResultCache::ResultCache(CacheUse use, RecentResults& recent, KeyedCommand command, UnitNames unit,
                         Trace& trace)
    : use_(std::move(use)), cache_(use_.cache), recent_(recent), command_(std::move(command)),
      manifest_key_(command_.key.add("namespace", use_.key_namespace).digest()),
      unit_(std::move(unit)), trace_(trace) {}

Digest ResultCache::result_key(const Digest& state, Binding binding) const {
  Key key = command_.variant;
  key.add("state", state);
  if (binding != Binding::portable) {
    key.add("paths", command_.paths());
  }
  if (binding == Binding::paths_and_output) {
    key.add("source", unit_.source).add("output", unit_.output);
  }
  return key.digest();
}

Digest ResultCache::memo_key() const {
  return Key("memo")
      .add("command", manifest_key_)
      .add("root", command_.roots.spellings())
      .add("folder", use_.call.folder)
      .digest();
}

std::vector<KeyField> ResultCache::key_fields() const {
  std::vector<KeyField> fields = command_.key.fields();
  append(fields, command_.variant.fields());
  return fields;
}

std::shared_ptr<const MatchedState> ResultCache::memorize(const Digest& id, const InputState& state,
                                                          Snapshot snapshot) {
  const std::size_t weight =
      snapshot.files.size() + snapshot.folders.size() + 10 * snapshot.others.size() + 50;
  return recent_.matched.put(memo_key(), {id, state.lookups, std::move(snapshot)}, weight);
}

void ResultCache::note_last_compile(const Digest& state) {
  const LastCompile last{key_fields(), state, command_.roots.spellings()};
  const Digest digest = Digest::of(encode(last));
  const Digest address = LastCompile::address(unit_);
  if (const auto known = recent_.last_compiles.find(address); !known || *known != digest) {
    cache_.put(address, last, Reach::local);
    recent_.last_compiles.put(address, digest);
  }
}

std::optional<Product> ResultCache::find() {
  const Settings& settings = use_.call.settings;
  std::optional<Product> product =
      settings.recache || !settings.direct_mode ? std::nullopt : look_up();
  for (std::string& cause :
       product ? Words()
               : causes_of_miss(use_, unit_, key_fields(), command().roots.spellings(), tried_,
                                !matches_.empty())) {
    trace_.add(event::Missed{std::move(cause)});
  }
  return product;
}

std::optional<Product> ResultCache::look_up() {
  const auto last = recent_.matched.find(memo_key());
  if (last && last->snapshot.holds(use_.files) && lookups_unchanged(last->lookups, place()) &&
      // A daemon that outlives its entries must not hide that a fresh one would miss them.
      (!cache_.writable() || (cache_.touch(manifest_key_) && cache_.touch(last->id)))) {
    tried_.push_back(last->id);
    if (auto product = find_result(last)) {
      return product;
    }
  }
  if (auto product =
          find_among(cache_.get<Manifest>(manifest_key_, Reach::local).value_or(Manifest()))) {
    return product;
  }
  asked_remote_ = true;
  auto product = find_among(cache_.get_remote<Manifest>(manifest_key_).value_or(Manifest()));
  if (product) {
    std::rotate(tried_.begin(), tried_.end() - 1, tried_.end());
    tried_.resize(std::min(tried_.size(), max_states));
    cache_.put(manifest_key_, tried_, Reach::local);
  }
  return product;
}

std::optional<Product> ResultCache::find_among(const std::vector<Digest>& states) {
  for (std::size_t index = 0; index < std::min(states.size(), max_states); ++index) {
    const Digest& id = states[index];
    if (has(tried_, id)) {
      continue;
    }
    tried_.push_back(id);
    const auto state = cache_.get<InputState>(id);
    if (auto snapshot = state ? check_inputs(*state, place(), use_.files) : std::nullopt) {
      if (auto product = find_result(memorize(id, *state, std::move(*snapshot)))) {
        return product;
      }
    }
  }
  return std::nullopt;
}

std::optional<Product> ResultCache::unpack(Stored stored) const {
  const auto resolve_all = [&](const std::vector<Location>& locations) {
    Words paths;
    paths.reserve(locations.size());
    for (const Location& location : locations) {
      paths.push_back(command_.roots.resolve(location));
    }
    return paths;
  };
  const Words named = resolve_all(stored.named);
  const auto out = stored.out.resolve(named);
  const auto err = stored.err.resolve(named);
  if (!out || !err || (!(out->empty() && err->empty()) && stored.display != use_.display())) {
    return std::nullopt;
  }
  if (!stored.dated.empty() && digest_of_times(stored.dated) != stored.times) {
    return std::nullopt;
  }
  auto bytes = cache_.get_file(stored.file);
  if (!bytes) {
    return std::nullopt;
  }
  return Product{std::move(*bytes),
                 {*out, *err},
                 resolve_all(stored.dependencies),
                 std::move(stored.notes),
                 std::move(stored.makeup),
                 std::move(stored.parts)};
}

std::optional<Product> ResultCache::find_result(const std::shared_ptr<const MatchedState>& match) {
  matches_.push_back(match);
  std::optional<Stored> stored;
  for (const Reach reach : {Reach::local, Reach::shared}) {
    for (const Binding binding : {Binding::portable, Binding::paths, Binding::paths_and_output}) {
      if (!stored && (reach == Reach::local || cache_.is_shared())) {
        served_ = result_key(match->id, binding);
        stored = cache_.get<Stored>(*served_, reach);
      }
    }
  }
  const double saved_seconds = stored ? stored->cpu_seconds : 0;
  std::optional<Product> product = stored ? unpack(std::move(*stored)) : std::nullopt;
  if (!product) {
    return std::nullopt;
  }
  const UsedEntries& parts = product->parts;
  if (!parts.steps.empty() && cache_.is_older_than(parts.steps.back(), refresh_interval)) {
    for (const auto* entries : {&parts.steps, &parts.files}) {
      std::ranges::for_each(*entries, [&](const Digest& key) { cache_.touch(key); });
    }
  }
  trace_.add(event::Hit{saved_seconds});
  note_last_compile(match->id);
  return product;
}

Digest ResultCache::store(CapturedInputs inputs, const Product& product, Binding binding) {
  const Roots& roots = command_.roots;
  Stored stored{product.reach == Reach::shared
                    ? cache_.put_file(product.bytes)
                    : StoredFile{Digest::of(product.bytes), product.bytes}};
  const std::string all_diagnostics = product.diagnostics.out + product.diagnostics.err;
  Words named;
  for (const InputState::Fact& fact : inputs.state.facts) {
    if (std::string name = roots.resolve(fact.location);
        fact.looks.contents && contains(all_diagnostics, name)) {
      named.push_back(std::move(name));
      stored.named.push_back(fact.location);
    }
  }
  stored.out = RelocatableText::from(product.diagnostics.out, named);
  stored.err = RelocatableText::from(product.diagnostics.err, named);
  if (!roots.named_in(stored.out.without_files() + stored.err.without_files()).empty()) {
    binding = std::max(binding, Binding::paths);
  }
  stored.display = use_.display();
  for (const std::string& dependency : product.dependencies) {
    stored.dependencies.push_back(roots.locate(dependency));
  }
  stored.notes = product.notes;
  stored.makeup = product.makeup;
  stored.parts = product.parts;
  stored.dated = product.dated;
  stored.times = digest_of_times(product.dated);
  for (const StepRecord& step : trace_.record().steps) {
    stored.cpu_seconds += step.cpu_seconds;
  }

  const Digest id =
      Key("state").add("command", manifest_key_).add("state", encode(inputs.state)).digest();
  served_ = result_key(id, binding);
  cache_.put(*served_, stored, product.reach);
  cache_.put(id, inputs.state);
  {
    const KeyLocks::Held only_one(use_.in_flight, manifest_key_, {});
    Manifest manifest{id};
    Manifest older = cache_.get<Manifest>(manifest_key_, Reach::local).value_or(Manifest());
    append(older, tried_);
    // The upload replaces the shared list, which has other machines' states.
    append(older, asked_remote_ ? Manifest()
                                : cache_.get_remote<Manifest>(manifest_key_).value_or(Manifest()));
    for (const Digest& other : older) {
      append_new(manifest, other);
    }
    manifest.resize(std::min(manifest.size(), max_states));
    cache_.put(manifest_key_, manifest);
  }
  memorize(id, inputs.state, std::move(inputs.snapshot));
  note_last_compile(id);
  note_step_keys(cache_, id, trace_.keys());
  return id;
}

void ResultCache::withdraw(const Product& product) const {
  for (const Digest& step : product.parts.steps) {
    cache_.withdraw(step);
  }
  if (served_) {
    cache_.withdraw(*served_);
  }
}

} // namespace nvcc_lite
