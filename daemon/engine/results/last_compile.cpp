#include "engine/results/last_compile.h"

#include "engine/inputs/input_state.h"

#include <fmt/core.h>

namespace nvcc_lite {
namespace {

constexpr std::size_t max_causes = 6;

Digest address_of_step_keys(const Digest& state) {
  return Key("step keys").add("state", state).digest();
}

// A key holds a path as "<root's number>rest" or as "=path".
std::string as_given(const KeyField& field, const Words& roots) {
  const std::string& value = field.value;
  const std::size_t close = value.find('>');
  const auto root = value.starts_with('<') && close != std::string::npos
                        ? parse_number<std::size_t>(value.substr(1, close - 1))
                        : std::nullopt;
  return root && *root > 0 && *root <= roots.size() ? roots[*root - 1] + value.substr(close + 1)
                                                    : value.substr(value.starts_with('=') ? 1 : 0);
}

Words changed_fields(const LastCompile& last, const std::vector<KeyField>& now,
                     const Words& roots) {
  const std::vector<KeyField>& before = last.key;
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
      causes.push_back(fmt::format("{} {} was added", added.label, as_given(added, roots)));
    } else {
      causes.push_back(fmt::format("{} changed from {} to {}", added.label,
                                   as_given(*old, last.roots), as_given(added, roots)));
      removed.erase(old);
    }
  }
  for (const KeyField& field : removed) {
    causes.push_back(fmt::format("{} {} was removed", field.label, as_given(field, last.roots)));
  }
  if (causes.empty() && before != now) {
    causes.emplace_back("the order of the flags changed");
  }
  return causes;
}

Words changed_files(const CacheUse& use, const LastCompile& last) {
  Roots roots;
  for (const std::string& root : last.roots) {
    roots.add_folder(root);
  }
  const auto state = use.cache.get<InputState>(last.state, Reach::local).value_or(InputState());
  return differences_from(state, {roots, use.call.folder, use.call.environment}, use.files);
}

} // namespace

Digest LastCompile::address(const UnitNames& unit) {
  return Key("last").add("source", unit.source).add("output", unit.output).digest();
}

Words causes_of_miss(const CacheUse& use, const UnitNames& unit, const std::vector<KeyField>& key,
                     const Words& roots, bool inputs_known) {
  const Settings& settings = use.call.settings;
  if (settings.recache || !settings.direct_mode) {
    return {settings.recache ? "recache is on" : "direct_mode is off"};
  }
  const auto last = use.cache.get<LastCompile>(LastCompile::address(unit), Reach::local);
  if (!last) {
    return {inputs_known ? "its stored result is for other paths or archs"
                         : "no earlier compile of this unit is on record"};
  }
  Words causes = changed_fields(*last, key, roots);
  append(causes, changed_files(use, *last));
  if (causes.empty()) {
    causes.emplace_back(
        "its stored result was evicted, or is for other paths, file times or another terminal");
  } else if (const std::size_t more = causes.size() - max_causes; causes.size() > max_causes) {
    causes.resize(max_causes);
    causes.push_back(fmt::format("and {} more", more));
  }
  return causes;
}

void note_step_keys(const Cache& cache, const Digest& state, const std::vector<NamedKey>& keys) {
  cache.put(address_of_step_keys(state), keys, Reach::local);
}

std::vector<NamedKey> last_keys(const Cache& cache, const UnitNames& unit) {
  std::vector<NamedKey> keys;
  if (const auto last = cache.get<LastCompile>(LastCompile::address(unit), Reach::local)) {
    keys = cache.get<std::vector<NamedKey>>(address_of_step_keys(last->state), Reach::local)
               .value_or(keys);
    std::ranges::stable_sort(keys, {}, &NamedKey::name);
    keys.insert(keys.begin(), {"the whole result", last->key});
  }
  return keys;
}

} // namespace nvcc_lite
