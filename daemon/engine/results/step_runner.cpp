#include "engine/results/step_runner.h"

#include "common/util/files.h"
#include "engine/inputs/relocation.h"
#include "engine/results/quoted_lines.h"

namespace nvcc_lite {

struct StepRunner::Stored {
  struct Output {
    std::string name{};
    StoredFile file{};

    static auto fields(auto& self) { return std::tie(self.name, self.file); }
  };

  std::vector<Output> outputs{};
  RelocatableText out{};
  RelocatableText err{};
  Digest shown{};
  Cost cost{};
  Digest made_from{};
  bool shows_positions = false;
  std::vector<LaidOutFile> marked{};

  static auto fields(auto& s) {
    return std::tie(s.outputs, s.out, s.err, s.shown, s.cost, s.made_from, s.shows_positions,
                    s.marked);
  }
};

namespace {

Words names_in(const Layout& layout) {
  Words names;
  for (const LaidOutFile& file : layout.files) {
    names.push_back(file.name);
  }
  return names;
}

} // namespace

Digest StepRunner::address_of(const Step& step) const {
  return key_of(step).add("namespace", use_.key_namespace).digest();
}

Result<StepResult> StepRunner::run(const Step& step, const Pace& pace) {
  TRY_LET(result, executor_.run(step, pace));
  result.made_from = step.layout.exact;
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

Digest StepRunner::shown_by(const Stored& stored, const Layout& layout) {
  if (stored.out.pieces.empty() && stored.err.pieces.empty()) {
    return {};
  }
  Hasher hasher;
  hasher.update(use_.display());
  std::vector<std::uint32_t> named = stored.out.files();
  append(named, stored.err.files());
  const std::string rest = stored.out.without_files() + stored.err.without_files();
  for (const std::uint32_t index : named) {
    const LaidOutFile& file = layout.files[index];
    hasher.update_field(file_name(file.name));
    hasher.update(file.positions);
    if (layout.quoting == Layout::Quoting::nothing) {
      continue;
    }
    inputs_.add(file.name, reading);
    if (const auto facts = use_.files.file(absolute_in(use_.call.folder, file.name))) {
      const auto text =
          layout.quoting == Layout::Quoting::quoted_lines ? read_file(facts->path) : std::nullopt;
      hasher.update(
          (text ? digest_of_quoted_lines(rest, *text) : std::nullopt).value_or(facts->contents));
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

std::optional<StepResult> StepRunner::find(const Step& step, Reach reach) {
  const Digest address = address_of(step);
  auto stored = use_.call.settings.recache ? std::nullopt : use_.cache.get<Stored>(address, reach);
  if (!stored || (stored->shows_positions && stored->made_from != step.layout.exact)) {
    return std::nullopt;
  }
  const Words names = names_in(step.layout);
  auto out = stored->out.resolve(names);
  auto err = stored->err.resolve(names);
  if (!out || !err || shown_by(*stored, step.layout) != stored->shown) {
    return std::nullopt;
  }
  StepResult result{.diagnostics = {std::move(*out), std::move(*err)},
                    .cost = stored->cost,
                    .made_from = stored->made_from,
                    .marked = stored->marked,
                    .shows_positions = stored->shows_positions,
                    .reused = true};
  for (const Stored::Output& output : stored->outputs) {
    const auto bytes = use_.cache.get_file(output.file);
    if (!bytes) {
      return std::nullopt;
    }
    result.outputs[output.name] = blob(*bytes);
  }
  note_used(address, *stored);
  return result;
}

void StepRunner::store(const Step& step, const StepResult& result) {
  if (!use_.cache.writable() || !result.storable) {
    return;
  }
  const Words names = names_in(step.layout);
  Stored stored{{},
                RelocatableText::from(result.diagnostics.out, names),
                RelocatableText::from(result.diagnostics.err, names),
                {},
                result.cost,
                result.made_from,
                result.shows_positions,
                result.marked};
  stored.shown = shown_by(stored, step.layout);
  for (const auto& [name, output] : result.outputs) {
    stored.outputs.push_back({name, use_.cache.put_file(output.map().text())});
  }
  const Digest address = address_of(step);
  use_.cache.put(address, stored);
  note_used(address, stored);
}

Result<StepResult> StepRunner::find_or_make(const Step& step, const Pace& pace,
                                            const std::function<Result<StepResult>()>& make) {
  trace_.add(NamedKey{step.label.text(), key_of(step).fields()});
  std::optional<KeyLocks::Held> only_one;
  if (use_.cache.writable()) {
    only_one.emplace(use_.in_flight, address_of(step), pace.stop);
  }
  if (auto found = find(step)) {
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
                        cost.cpu_seconds, 0});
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
