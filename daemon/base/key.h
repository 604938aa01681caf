// A cache key as a list of labelled fields, so that two keys can be compared and explained.
#pragma once

#include "base/digest.h"
#include "common/util/text.h"

namespace nvcc_lite {

struct KeyField {
  std::string label;
  std::string value;

  bool operator==(const KeyField&) const = default;
  static auto fields(auto& self) { return std::tie(self.label, self.value); }
};

class Key {
public:
  // Raise this when a stored value changes its shape or meaning: older entries then miss.
  static constexpr std::string_view scheme = "4";

  explicit Key(std::string_view kind) { add(kind, scheme); }

  Key& add(std::string_view label, std::string_view value) {
    fields_.push_back({std::string(label), std::string(value)});
    return *this;
  }
  Key& add(std::string_view label, const Digest& digest) { return add(label, digest.hex()); }
  Key& add(std::string_view label, const Words& values) {
    for (const std::string& value : values) {
      add(label, value);
    }
    return *this;
  }
  Key& add_switch(std::string_view label, bool on) { return add(label, on ? "on" : "off"); }

  const std::vector<KeyField>& fields() const { return fields_; }
  Digest digest() const {
    Hasher hasher;
    for (const KeyField& field : fields_) {
      hasher.update_field(field.label);
      hasher.update_field(field.value);
    }
    return hasher.digest();
  }

private:
  std::vector<KeyField> fields_;
};

} // namespace nvcc_lite
