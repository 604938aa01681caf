// What each step of a unit cost when it last ran. It steers scheduling and never a result.
#pragma once

#include "process/process.h"
#include "store/cache.h"

#include <functional>
#include <mutex>

namespace nvcc_lite {

class History {
public:
  // How an encoded record comes from a shared cache, and goes to it.
  using Fetch = std::function<std::optional<std::string>(const Digest& key)>;
  using Share = std::function<void(const Digest& key, std::string record)>;

  // Reads the record of this very command, or else of the last unit with that file name.
  void load(const Cache& cache, const Digest& command, std::string_view file_name,
            const Fetch& fetch = {});
  void save(const Cache& cache, const Share& share = {});

  std::optional<Cost> find(std::string_view step) const;        // Before this call.
  std::optional<Cost> find_latest(std::string_view step) const; // In this call, or else before.
  void note(const std::string& step, const Cost& cost);

private:
  struct Row {
    std::string step{};
    Cost cost{};
    static auto fields(auto& self) { return std::tie(self.step, self.cost); }
  };

  mutable std::mutex mutex_;
  std::vector<Digest> keys_;
  std::vector<Row> before_;
  std::vector<Row> noted_;
};

} // namespace nvcc_lite
