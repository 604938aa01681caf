#include "base/digest.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <new>

namespace nvcc_lite {

Digest Digest::of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

std::string Digest::hex() const {
  return fmt::format("{:016x}{:016x}", high, low);
}

Hasher::Hasher() : state_(XXH3_createState(), [](XXH3_state_t* state) { XXH3_freeState(state); }) {
  if (!state_) {
    throw std::bad_alloc();
  }
  XXH3_128bits_reset(state_.get());
}

void Hasher::update(std::string_view bytes) {
  XXH3_128bits_update(state_.get(), bytes.data(), bytes.size());
}

void Hasher::update(std::uint64_t number) {
  XXH3_128bits_update(state_.get(), &number, sizeof number);
}

void Hasher::update(const Digest& digest) {
  update(digest.high);
  update(digest.low);
}

void Hasher::update_field(std::string_view bytes) {
  update(bytes.size());
  update(bytes);
}

Digest Hasher::digest() const {
  const XXH128_hash_t hash = XXH3_128bits_digest(state_.get());
  return {hash.high64, hash.low64};
}

} // namespace nvcc_lite
