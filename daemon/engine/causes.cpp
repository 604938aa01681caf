#include "engine/causes.h"

#include <fmt/core.h>

namespace nvcc_lite {
namespace {

constexpr std::size_t max_causes = 6;

struct LastCompile {
  std::vector<KeyField> key{};
  Digest state{};
  Words roots{};

  static auto fields(auto& self) { return std::tie(self.key, self.state, self.roots); }
};

Digest unit_key(const Job& job) {
  return Key("last").add("source", job.record.source).add("output", job.record.output).digest();
}

std::vector<KeyField> fields_of(const Key& command, const Key& variant) {
  std::vector<KeyField> fields = command.fields();
  append(fields, variant.fields());
  return fields;
}

Words changed_fields(const std::vector<KeyField>& before, const std::vector<KeyField>& now) {
  const auto only_in = [](const std::vector<KeyField>& these, const std::vector<KeyField>& those) {
    std::vector<KeyField> fields;
    std::ranges::copy_if(these, std::back_inserter(fields),
                         [&](const KeyField& field) { return !has(those, field); });
    return fields;
  };
  Words causes;
  std::vector<KeyField> removed = only_in(before, now);
  for (const KeyField& added : only_in(now, before)) {
    const auto old = std::ranges::find(removed, added.label, &KeyField::label);
    if (old == removed.end()) {
      causes.push_back(fmt::format("{} {} was added", added.label, added.value));
    } else {
      causes.push_back(
          fmt::format("{} changed from {} to {}", added.label, old->value, added.value));
      removed.erase(old);
    }
  }
  for (const KeyField& field : removed) {
    causes.push_back(fmt::format("{} {} was removed", field.label, field.value));
  }
  if (causes.empty() && before != now) {
    causes.emplace_back("the order of the flags changed");
  }
  return causes;
}

Words changed_files(Job& job, const LastCompile& last) {
  Roots roots;
  for (const std::string& root : last.roots) {
    roots.add_folder(root);
  }
  const Place place{roots, job.request.folder, job.request.environment};
  const InputState state =
      job.cache.get<InputState>(last.state, Reach::local).value_or(InputState());
  Words causes;
  const auto compare = [&](const std::vector<InputState::File>& files, auto read) {
    for (const InputState::File& file : files) {
      const FileTable::File now = (job.engine.files.*read)(place.absolute(file.location));
      if (!file.matches(now)) {
        causes.push_back(roots.resolve(file.location) + (now ? " changed" : " is gone"));
      }
    }
  };
  compare(state.sources, &FileTable::source);
  compare(state.tools, &FileTable::tool);
  if (!programs_unchanged(state.programs, place)) {
    causes.emplace_back("PATH leads to another compiler or assembler");
  }
  if (causes.empty() && !state.sources.empty() && !check_inputs(state, place, job.engine.files)) {
    causes.emplace_back("a header appeared in, or left, a folder on the search path");
  }
  return causes;
}

} // namespace

void note_last_compile(Job& job, const Key& command, const Key& variant, const Digest& state,
                       const Roots& roots) {
  const LastCompile last{fields_of(command, variant), state, roots.spellings()};
  const Digest digest = Digest::of(encode(last));
  const Digest key = unit_key(job);
  if (const auto known = job.engine.last_compiles.find(key); !known || *known != digest) {
    job.cache.put(key, last, Reach::local);
    job.engine.last_compiles.put(key, digest);
  }
}

Words causes_of_miss(Job& job, const Key& command, const Key& variant, bool inputs_known) {
  if (job.settings().recache || !job.settings().direct_mode) {
    return {job.settings().recache ? "recache is on" : "direct_mode is off"};
  }
  const auto last = job.cache.get<LastCompile>(unit_key(job), Reach::local);
  if (!last) {
    return {inputs_known ? "its stored result is for other paths or archs"
                         : "no earlier compile of this unit is on record"};
  }
  Words causes = changed_fields(last->key, fields_of(command, variant));
  append(causes, changed_files(job, *last));
  if (causes.empty()) {
    causes.emplace_back("its stored result was evicted, or is for other paths or another terminal");
  } else if (const std::size_t more = causes.size() - max_causes; causes.size() > max_causes) {
    causes.resize(max_causes);
    causes.push_back(fmt::format("and {} more", more));
  }
  return causes;
}

} // namespace nvcc_lite
