#include "engine/step/step.h"

namespace nvcc_lite {

StepWords keyed(const Words& words) {
  return {words.begin(), words.end()};
}

StepWords unkeyed(const Words& words) {
  StepWords result;
  for (const std::string& word : words) {
    result.emplace_back(word, std::nullopt);
  }
  return result;
}

Words text_of(const StepWords& words) {
  Words texts;
  for (const StepWord& word : words) {
    texts.push_back(word.text);
  }
  return texts;
}

Input Input::exact(const Blob& blob) {
  return {"bytes", Digest::of(blob.map().text()), [blob] { return Result<Blob>(blob); }};
}

bool Provenance::is_current(const Layout& now) const {
  if (text == now.exact) {
    return true;
  }
  return files &&
         std::ranges::all_of(*files, [&](const auto& file) { return has(now.files, file); });
}

Key key_of(const Step& step) {
  Key key("step");
  const auto add_words = [&](std::string_view label, const StepWords& words) {
    for (const StepWord& word : words) {
      if (word.keyed) {
        key.add(label, *word.keyed);
      }
    }
  };
  key.add("tool", step.tool.identity);
  add_words("argument", step.arguments);
  add_words("variable", step.variables);
  for (const auto& [name, input] : step.inputs) {
    key.add("input " + name + ", as " + input.view, input.digest);
  }
  return std::move(key.add("output", step.outputs));
}

} // namespace nvcc_lite
