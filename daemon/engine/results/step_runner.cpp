#include "engine/results/step_runner.h"

#include "common/util/files.h"
#include "engine/results/quoted_lines.h"

namespace nvcc_lite {

struct StepRunner::Stored {
  struct Output {
    std::string name{};
    StoredFile file{};

    static auto fields(auto& self) { return std::tie(self.name, self.file); }
  };

  std::vector<Output> outputs{};
  Facts facts{};

  static auto fields(auto& self) { return std::tie(self.outputs, self.facts); }
};

namespace {

Words names_in(const Layout& layout) {
  Words names;
  for (const LaidOutFile& file : layout.files) {
    names.push_back(file.name);
  }
  return names;
}

Reach reach_of(const Step& step) {
  return step.outputs_hold_source ? Reach::local : Reach::shared;
}

} // namespace

Digest StepRunner::address_of(const Step& step) const {
  return key_of(step).add("namespace", use_.key_namespace).digest();
}

Result<StepResult> StepRunner::run(const Step& step, const Pace& pace) {
  TRY_LET(result, executor_.run(step, pace));
  result.provenance = {step.layout.exact};
  if (step.locality == Locality::closed || step.locality == Locality::reference) {
    return std::move(result);
  }
  TRY_LET(accesses, inputs_.inputs_among(std::move(result.accesses), scratch_.path()));
  result.accesses = std::move(accesses);
  if (step.locality == Locality::whole_call) {
    return std::move(result);
  }
  for (const std::string& path : step.keyed_files) {
    result.accesses.looked.erase(path);
  }
  if (step.locality != Locality::local) {
    result.storable = false;
    inputs_.add_discovered(result.accesses);
    return std::move(result);
  }
  if (const auto doubt = inputs_.doubt_about(result.accesses, names_in(step.layout))) {
    result.storable = false;
    trace_.add(event::Missed{"the step " + step.label.text() + " is not stored: " + *doubt});
  }
  inputs_.add(result.accesses);
  return std::move(result);
}

Digest StepRunner::shown_by(const Facts& facts, const Layout& layout) {
  if (facts.out.pieces.empty() && facts.err.pieces.empty()) {
    return {};
  }
  Hasher hasher;
  hasher.update(use_.display());
  std::vector<std::uint32_t> named = facts.out.files();
  append(named, facts.err.files());
  const std::string rest = facts.out.without_files() + facts.err.without_files();
  for (const std::uint32_t index : named) {
    const LaidOutFile& file = layout.files[index];
    hasher.update_field(file_name(file.name));
    hasher.update(file.positions);
    if (layout.quoting == Layout::Quoting::nothing) {
      continue;
    }
    inputs_.add(file.name, reading);
    if (const auto found = use_.files.file(absolute_in(use_.call.folder, file.name))) {
      const auto text =
          layout.quoting == Layout::Quoting::quoted_lines ? read_file(found->path) : std::nullopt;
      hasher.update(
          (text ? digest_of_quoted_lines(rest, *text) : std::nullopt).value_or(found->contents));
    }
  }
  // A name that was not recognised could be any file's, and could not be respelled.
  if (std::ranges::any_of(layout.files, [&](const LaidOutFile& file) {
        return contains(rest, file.name + ':') || contains(rest, file.name + '(');
      })) {
    hasher.update(layout.exact);
  }
  return hasher.digest();
}

void StepRunner::note_used(const Digest& address, const Stored& stored) {
  const std::lock_guard lock(mutex_);
  append_new(used_.steps, address);
  for (const Stored::Output& output : stored.outputs) {
    if (!output.file.bytes) {
      append_new(used_.files, output.file.contents);
    }
  }
}

std::optional<StepResult> StepRunner::result_from(const Facts& facts, const Step& step) {
  if ((facts.shows_positions || step.needs_current_positions) &&
      !facts.provenance.is_current(step.layout)) {
    return std::nullopt;
  }
  const Words names = names_in(step.layout);
  auto out = facts.out.resolve(names);
  auto err = facts.err.resolve(names);
  if (!out || !err || shown_by(facts, step.layout) != facts.shown) {
    return std::nullopt;
  }
  return StepResult{.diagnostics = {std::move(*out), std::move(*err)},
                    .cost = facts.cost,
                    .provenance = facts.provenance,
                    .shows_positions = facts.shows_positions,
                    .reused = true};
}

std::optional<StepResult> StepRunner::find_own(const Step& step) {
  std::unique_lock lock(mutex_);
  const auto found = own_results_.find(address_of(step));
  if (found == own_results_.end()) {
    return std::nullopt;
  }
  OwnResult own = found->second;
  lock.unlock();
  std::optional<StepResult> result = result_from(own.facts, step);
  if (result) {
    result->outputs = std::move(own.outputs);
  }
  return result;
}

std::optional<std::string> StepRunner::fetch_output(const StoredFile& file, Reach reach) {
  if (auto bundled = shared_.find_file(file.contents)) {
    use_.cache.put_file(*bundled, Reach::local);
    return bundled;
  }
  return use_.cache.get_file(file, reach);
}

std::optional<StepResult> StepRunner::find_stored(const Step& step) {
  if (use_.call.settings.recache) {
    return std::nullopt;
  }
  const Digest address = address_of(step);
  auto stored = use_.cache.get<Stored>(address, Reach::local);
  const bool is_from_afar = !stored && reach_of(step) == Reach::shared;
  if (is_from_afar) {
    stored = use_.cache.parse<Stored>(address, shared_.find(address));
  }
  std::optional<StepResult> result = stored ? result_from(stored->facts, step) : std::nullopt;
  if (!result) {
    return std::nullopt;
  }
  for (const Stored::Output& output : stored->outputs) {
    const auto bytes = fetch_output(output.file, reach_of(step));
    if (!bytes) {
      return std::nullopt;
    }
    result->outputs[output.name] = scratch_.new_blob(*bytes);
  }
  if (is_from_afar) {
    use_.cache.put(address, *stored, Reach::local);
  }
  note_used(address, *stored);
  const std::lock_guard lock(mutex_);
  own_results_[address] = {stored->facts, result->outputs};
  return result;
}

std::optional<StepResult> StepRunner::find(const Step& step) {
  if (auto own = find_own(step)) {
    return own;
  }
  return find_stored(step);
}

void StepRunner::store(const Step& step, const StepResult& result) {
  if (!result.storable) {
    return;
  }
  const Words names = names_in(step.layout);
  Stored stored{.facts = {.out = RelocatableText::from(result.diagnostics.out, names),
                          .err = RelocatableText::from(result.diagnostics.err, names),
                          .cost = result.cost,
                          .provenance = result.provenance,
                          .shows_positions = result.shows_positions}};
  stored.facts.shown = shown_by(stored.facts, step.layout);
  const Digest address = address_of(step);
  if (use_.cache.writable()) {
    std::vector<SharedSteps::File> files;
    for (const auto& [name, output] : result.outputs) {
      const MappedFile mapped = output.map();
      StoredFile file = use_.cache.put_file(mapped.text(), Reach::local);
      if (!file.bytes) {
        files.push_back({file.contents, mapped.text().size()});
      }
      stored.outputs.push_back({name, std::move(file)});
    }
    use_.cache.put(address, stored, Reach::local);
    if (use_.cache.uploads() && reach_of(step) == Reach::shared) {
      shared_.add(address, encode(stored), files);
    }
    note_used(address, stored);
  }
  const std::lock_guard lock(mutex_);
  own_results_[address] = {std::move(stored.facts), result.outputs};
}

Result<StepResult> StepRunner::find_or_make(const Step& step, const Pace& pace,
                                            const std::function<Result<StepResult>()>& make) {
  if (step.has_unkeyed_inputs) {
    return make();
  }
  if (auto own = find_own(step)) {
    return std::move(*own); // It is in the trace already.
  }
  trace_.add(NamedKey{step.label.text(), key_of(step).fields()});
  std::optional<KeyLocks::Held> only_one;
  if (use_.cache.writable()) {
    only_one.emplace(use_.in_flight, address_of(step), pace.stop);
  }
  if (auto found = find_stored(step)) {
    note_reused(step.label, StepSource::cached, found->cost);
    return std::move(*found);
  }
  TRY_LET(made, make());
  store(step, made);
  return std::move(made);
}

Result<StepResult> StepRunner::cached(const Step& step, const Pace& pace) {
  return find_or_make(step, pace, [&] { return run(step, pace); });
}

void StepRunner::note_reused(const StepLabel& label, StepSource source, const Cost& cost) {
  trace_.add(StepRecord{label.name, label.arch, source, label.counted, trace_.elapsed(), 0,
                        cost.full_seconds(), 0});
}

double StepRunner::expected_seconds(const StepLabel& label, double otherwise) const {
  const std::optional<Cost> known = last_cost(label);
  return known ? known->cpu_seconds : otherwise;
}

UsedEntries StepRunner::used() const {
  const std::lock_guard lock(mutex_);
  return used_;
}

} // namespace nvcc_lite
