#include "engine/schedule/history.h"

#include "base/key.h"

namespace nvcc_lite {

void History::load(const Cache& cache, const Digest& command, std::string_view file_name,
                   const Fetch& fetch) {
  const std::lock_guard lock(mutex_);
  keys_ = {Key("history").add("command", command).digest(),
           Key("history").add("name", file_name).digest()};
  for (const Digest& key : keys_) {
    auto rows = cache.get<std::vector<Row>>(key, Reach::local);
    if (!rows && fetch) {
      rows = cache.parse<std::vector<Row>>(key, fetch(key));
    }
    if (rows) {
      before_ = std::move(*rows);
      return;
    }
  }
}

void History::save(const Cache& cache, const Share& share) {
  const std::lock_guard lock(mutex_);
  if (noted_.empty()) {
    return;
  }
  for (const Row& row : before_) {
    if (std::ranges::find(noted_, row.step, &Row::step) == noted_.end()) {
      noted_.push_back(row);
    }
  }
  for (const Digest& key : keys_) {
    cache.put(key, noted_, Reach::local);
    if (share) {
      share(key, encode(noted_));
    }
  }
}

std::optional<Cost> History::find(std::string_view step) const {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(before_, step, &Row::step);
  return found == before_.end() ? std::nullopt : std::optional(found->cost);
}

std::optional<Cost> History::find_latest(std::string_view step) const {
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = std::ranges::find(noted_, step, &Row::step); found != noted_.end()) {
      return found->cost;
    }
  }
  return find(step);
}

void History::note(const std::string& step, const Cost& cost) {
  const std::lock_guard lock(mutex_);
  std::erase_if(noted_, [&](const Row& row) { return row.step == step; });
  noted_.push_back({step, cost});
}

} // namespace nvcc_lite
