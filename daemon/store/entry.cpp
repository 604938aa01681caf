#include "store/entry.h"

#include "common/util/buffer.h"

#include <zstd.h>

#include <stdexcept>

namespace nvcc_lite {
namespace {

constexpr std::string_view signature = "NVLE\x01";
constexpr std::size_t header_bytes = signature.size() + 2 * sizeof(Digest);

std::string bytes_of(const Digest& digest) {
  return {reinterpret_cast<const char*>(&digest), sizeof digest};
}

std::string signature_and_key(const Digest& key) {
  return std::string(signature) + bytes_of(key);
}

std::string header_for(const Digest& key, std::string_view frame) {
  return signature_and_key(key) + bytes_of(Digest::of(frame));
}

} // namespace

std::string seal_entry(const Digest& key, std::string_view payload, int compression_level) {
  if (payload.size() > max_payload_bytes) {
    throw std::length_error("the entry is past the limit of 1 GiB");
  }
  // Left uninitialised: only the pages that the frame reaches are touched.
  const std::size_t bound = ZSTD_compressBound(payload.size());
  const auto buffer = std::make_unique_for_overwrite<char[]>(bound);
  const std::size_t size =
      ZSTD_compress(buffer.get(), bound, payload.data(), payload.size(), compression_level);
  if (ZSTD_isError(size) != 0) {
    throw std::runtime_error(ZSTD_getErrorName(size));
  }
  const std::string_view frame(buffer.get(), size);
  return header_for(key, frame).append(frame);
}

bool starts_like_entry(const Digest& key, std::string_view bytes) {
  return bytes.starts_with(signature_and_key(key));
}

bool is_intact_entry(const Digest& key, std::string_view entry) {
  return entry.size() > header_bytes &&
         entry.starts_with(header_for(key, entry.substr(header_bytes)));
}

std::optional<std::string> open_entry(const Digest& key, std::string_view entry) {
  if (!is_intact_entry(key, entry)) {
    return std::nullopt;
  }
  const std::string_view frame = entry.substr(header_bytes);
  const unsigned long long size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  // A zstd block of 4 bytes unpacks to 128 KiB at most, so a small frame cannot claim much.
  if (size > max_payload_bytes || size > frame.size() * (32 << 10)) {
    return std::nullopt;
  }
  std::string payload = buffer_of(size);
  if (ZSTD_decompress(payload.data(), size, frame.data(), frame.size()) != size) {
    return std::nullopt;
  }
  return payload;
}

} // namespace nvcc_lite
