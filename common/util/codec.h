// The binary encoding shared by the protocol and the stored entries.
//
//   integer, enum, bool := varint (7 bits a byte, low bits first)
//   double              := varint of its bit pattern
//   string              := varint length, bytes
//   vector              := varint count, items
//   optional            := bool, [item]
//   record              := its fields in order, as listed by `static auto fields(auto& self)`
//
// No type is recursive, so nesting is fixed at compile time. Decoding allocates at most
// `max_expansion` times the input's size.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

namespace nvcc_lite {

struct FormatError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <typename T>
concept Record = requires(T& value) {
  T::fields(value);
};

template <typename T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;

class Encoder {
public:
  template <Scalar T>
  void put(T value) {
    auto bits = static_cast<std::uint64_t>(value);
    for (; bits >= 0x80; bits >>= 7) {
      bytes_.push_back(static_cast<char>(bits | 0x80));
    }
    bytes_.push_back(static_cast<char>(bits));
  }
  void put(double value) { put(std::bit_cast<std::uint64_t>(value)); }
  void put(const std::string& text) {
    put(text.size());
    bytes_ += text;
  }
  template <typename T>
  void put(const std::vector<T>& items) {
    put(items.size());
    for (const T& item : items) {
      put(item);
    }
  }
  template <typename T>
  void put(const std::optional<T>& item) {
    put(item.has_value());
    if (item) {
      put(*item);
    }
  }
  template <Record T>
  void put(const T& record) {
    std::apply([this](const auto&... field) { (this->put(field), ...); }, T::fields(record));
  }

  std::string take() { return std::move(bytes_); }

private:
  std::string bytes_;
};

class Decoder {
public:
  static constexpr std::size_t max_expansion = 64;

  explicit Decoder(std::string_view bytes)
      : rest_(bytes), allowance_(bytes.size() * max_expansion + 4096) {}

  template <Scalar T>
  void get(T& value) {
    std::uint64_t bits = 0;
    for (unsigned shift = 0;; shift += 7) {
      require(shift < 64);
      const auto byte = static_cast<unsigned char>(take(1)[0]);
      bits |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) {
        break;
      }
    }
    value = static_cast<T>(bits);
    require(static_cast<std::uint64_t>(value) == bits);
  }
  void get(double& value) { value = std::bit_cast<double>(next<std::uint64_t>()); }
  void get(std::string& text) { text = take(next<std::size_t>()); }
  template <typename T>
  void get(std::vector<T>& items) {
    const auto count = next<std::size_t>();
    require(count <= rest_.size() && count <= allowance_ / sizeof(T));
    allowance_ -= count * sizeof(T);
    items.resize(count);
    for (T& item : items) {
      get(item);
    }
  }
  template <typename T>
  void get(std::optional<T>& item) {
    item = next<bool>() ? std::optional<T>(next<T>()) : std::nullopt;
  }
  template <Record T>
  void get(T& record) {
    std::apply([this](auto&... field) { (this->get(field), ...); }, T::fields(record));
  }

  template <typename T>
  T next() {
    T value{};
    get(value);
    return value;
  }
  void finish() const { require(rest_.empty()); }

private:
  static void require(bool holds) {
    if (!holds) {
      throw FormatError("the data is cut short or damaged");
    }
  }
  std::string_view take(std::size_t count) {
    require(count <= rest_.size());
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::string_view rest_;
  std::size_t allowance_;
};

template <typename T>
std::string encode(const T& value) {
  Encoder encoder;
  encoder.put(value);
  return encoder.take();
}

template <typename T>
T decode(std::string_view bytes) {
  Decoder decoder(bytes);
  T value = decoder.next<T>();
  decoder.finish();
  return value;
}

} // namespace nvcc_lite
