// Small facts of one type in the cache, such as what a self-check found. A fact may be lost at any
// time, and none is withdrawn, so each has to be either true for ever or only a hint.
#pragma once

#include "base/key.h"
#include "store/cache.h"

namespace nvcc_lite {

template <typename Value>
class Table {
public:
  Table(const Cache& cache, std::string_view name, Reach reach)
      : cache_(cache), name_(name), reach_(reach) {}

  std::optional<Value> find(const Digest& row) const {
    return cache_.get<Value>(address_of(row), reach_);
  }
  void put(const Digest& row, const Value& value) const {
    cache_.put(address_of(row), value, reach_);
  }

private:
  Digest address_of(const Digest& row) const { return Key(name_).add("row", row).digest(); }

  const Cache& cache_;
  std::string_view name_;
  Reach reach_;
};

} // namespace nvcc_lite
