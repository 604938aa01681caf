// The client's side of ccache's storage-helper protocol, version 1. Integers are in host order.
//
//   greeting := 1 count capability...            capability 0 is get and put
//   get      := 0 key          ->  0 value | 1 | 2 message
//   put      := 1 key 1 value  ->  0 | 1 | 2 message
//   key, message := 1 byte of length, bytes      value := 8 bytes of length, bytes
#include "store/remote/helper_process.h"

#include <boost/algorithm/hex.hpp>

#include <mutex>

namespace nvcc_lite {
namespace {

enum class Operation : char { get, put };
enum class Answer : char { done, not_done, error };

// What a helper has been given and might repeat in an error.
Words secrets_of(const Endpoint& endpoint) {
  const RemoteUrl& url = endpoint.url;
  Words secrets{url.user.value_or(""), url.password.value_or(""), url.query};
  if (const std::size_t at = url.text.rfind('@'); at != std::string::npos) {
    secrets.push_back(url.text.substr(0, at).substr(url.scheme.size() + 1));
  }
  for (const auto& attribute : endpoint.spec.attributes) {
    secrets.push_back(attribute.second);
    secrets.push_back(endpoint.environment.get(attribute.second)); // As with @password-env.
  }
  for (const std::string& entry : endpoint.environment.entries) {
    const std::size_t equals = entry.find('=');
    if (contains_any(to_lower(entry.substr(0, equals)), {"secret", "token", "key", "pass"})) {
      secrets.push_back(entry.substr(equals + 1));
    }
  }
  return secrets;
}

// Hides pieces of secrets too, since a message may be cut short in the middle of one.
std::string scrub(const std::string& message, const Words& secrets) {
  std::string clean = message;
  std::ranges::replace_if(
      clean, [](unsigned char c) { return c < ' '; }, ' ');
  for (const std::string& secret : secrets) {
    const std::size_t width = std::min<std::size_t>(secret.size(), 5);
    for (std::size_t at = 0; width > 0 && at + width <= message.size(); ++at) {
      if (contains(secret, std::string_view(message).substr(at, width))) {
        clean.replace(at, width, width, '*');
      }
    }
  }
  return clean;
}

class HelperConnection : public RemoteConnection {
public:
  HelperConnection(const Endpoint& endpoint, Stream stream, Deadline& deadline)
      : endpoint_(endpoint), stream_(std::move(stream)) {
    if (stream_.receive(1, deadline) != "\x01" ||
        receive_short(deadline).find('\0') == std::string::npos) {
      throw std::runtime_error("the helper does not offer get and put in protocol version 1");
    }
  }

  Found get(const Digest& key, Download& entry, Deadline& deadline) override {
    stream_.send(request(Operation::get, key), deadline);
    if (!succeeded(deadline)) {
      return Found::no;
    }
    std::uint64_t size = 0;
    stream_.receive(sizeof size, deadline).copy(reinterpret_cast<char*>(&size), sizeof size);
    stream_.receive(size, entry, deadline);
    return Found::yes;
  }

  bool put(const Digest& key, std::string entry, Deadline& deadline) override {
    constexpr char overwrite = 1;
    const std::uint64_t size = entry.size();
    std::string head = request(Operation::put, key) + overwrite;
    stream_.send(head.append(reinterpret_cast<const char*>(&size), sizeof size), deadline);
    stream_.send(entry, deadline);
    return succeeded(deadline);
  }

private:
  static std::string request(Operation operation, const Digest& key) {
    const std::string digits = shared_name(key);
    std::string bytes{static_cast<char>(operation), static_cast<char>(digits.size() / 2)};
    boost::algorithm::unhex(digits, std::back_inserter(bytes));
    return bytes;
  }

  std::string receive_short(Deadline& deadline) {
    return stream_.receive(static_cast<unsigned char>(stream_.receive(1, deadline)[0]), deadline);
  }

  bool succeeded(Deadline& deadline) {
    switch (static_cast<Answer>(stream_.receive(1, deadline)[0])) {
    case Answer::done:
      return true;
    case Answer::not_done:
      return false;
    case Answer::error:
      throw RemoteFailure(RemoteFailure::Kind::rejected,
                          "the helper says: " +
                              scrub(receive_short(deadline), secrets_of(endpoint_)));
    }
    throw std::runtime_error("the helper's answer is not in the protocol");
  }

  const Endpoint& endpoint_;
  Stream stream_;
};

// Starts the helper at first need, and again after it has ended for being idle.
class Launcher {
public:
  explicit Launcher(std::string program) : program_(std::move(program)) {}

  Stream connect(const Endpoint& endpoint, const Deadline& deadline) {
    for (;;) {
      std::unique_lock lock(mutex_);
      const bool fresh = !process_ || process_->has_ended();
      if (fresh) {
        process_ = std::make_shared<HelperProcess>(endpoint, program_);
      }
      const std::shared_ptr<HelperProcess> process = process_;
      lock.unlock();
      try {
        return process->connect(deadline);
      } catch (const std::runtime_error&) {
        // An older one may have been on its way out.
        if (fresh || !process->has_ended()) {
          throw;
        }
      }
    }
  }

private:
  const std::string program_;
  std::mutex mutex_;
  std::shared_ptr<HelperProcess> process_;
};

} // namespace

Dialer running_helper_dialer(const Endpoint& endpoint) {
  return [&endpoint](Deadline& deadline) {
    Stream stream = Stream::to_path(percent_decode(endpoint.url.path), deadline);
    return std::make_unique<HelperConnection>(endpoint, std::move(stream), deadline);
  };
}

Dialer helper_dialer(const Endpoint& endpoint, std::string program) {
  return
      [&endpoint, launcher = std::make_shared<Launcher>(std::move(program))](Deadline& deadline) {
        return std::make_unique<HelperConnection>(endpoint, launcher->connect(endpoint, deadline),
                                                  deadline);
      };
}

} // namespace nvcc_lite
