// XXH3-128 digests.
#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>

struct XXH3_state_s;

namespace nvcc_lite {

struct Digest {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  static Digest of(std::string_view bytes);
  std::string hex() const;

  auto operator<=>(const Digest&) const = default;
  static auto fields(auto& self) { return std::tie(self.high, self.low); }
};

class Hasher {
public:
  Hasher();

  void update(std::string_view bytes);
  void update(std::uint64_t number);
  void update(const Digest& digest);
  // With its length, so that no two lists of fields read alike.
  void update_field(std::string_view bytes);
  Digest digest() const;

private:
  std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s*)> state_;
};

} // namespace nvcc_lite
