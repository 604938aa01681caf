#include "common/protocol/protocol.h"

#include "common/settings/values.h"
#include "common/util/buffer.h"
#include "common/util/codec.h"
#include "common/util/files.h"

#include <sys/socket.h>

#include <cerrno>
#include <cstring>
#include <utility>

namespace nvcc_lite {
namespace {

constexpr std::string_view magic = "NVL1";
constexpr std::size_t header_bytes = 8;
static_assert(std::endian::native == std::endian::little);

// An object may have many megabytes, and each copy of it would slow a hit.
struct ReplyHead {
  Reply reply; // Its files are empty.
  std::vector<std::size_t> file_sizes{};

  static auto fields(auto& self) { return std::tie(self.reply, self.file_sizes); }
};

void require_within(std::size_t size, std::size_t limit) {
  if (size > limit) {
    throw FormatError("the message is past the limit of " + format_size(limit));
  }
}

void require_files_within(const ReplyHead& head, std::size_t limit) {
  std::size_t sum = 0;
  for (const std::size_t size : head.file_sizes) {
    require_within(size, limit);
    require_within(sum += size, limit);
  }
}

template <typename Value>
std::string frame(const Value& value, std::size_t limit) {
  Encoder encoder;
  for (std::size_t i = 0; i < header_bytes; ++i) {
    encoder.put(0);
  }
  encoder.put(std::string(protocol_version));
  encoder.put(value);
  std::string message = encoder.take();
  require_within(message.size() - header_bytes, limit);
  const auto length = static_cast<std::uint32_t>(message.size() - header_bytes);
  magic.copy(message.data(), magic.size());
  std::memcpy(&message[magic.size()], &length, sizeof length);
  return message;
}

void send_message(int socket, std::string_view message) {
  for (std::string_view rest = message; !rest.empty();) {
    const ssize_t sent = send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) {
      throw_errno("the connection broke");
    }
    rest.remove_prefix(sent < 0 ? 0 : sent);
  }
}

std::string receive_exactly(int socket, std::size_t size) {
  std::string bytes = buffer_of(size);
  for (std::size_t have = 0; have < size;) {
    const ssize_t count = read(socket, &bytes[have], size - have);
    if (count == 0) {
      errno = ECONNRESET;
    }
    if (count <= 0 && errno != EINTR) {
      throw_errno("the connection broke");
    }
    have += count < 0 ? 0 : count;
  }
  return bytes;
}

template <typename Value>
Value receive_message(int socket, std::size_t limit) {
  const std::string header = receive_exactly(socket, header_bytes);
  if (!header.starts_with(magic)) {
    throw FormatError("the peer is not nvcc-lite");
  }
  std::uint32_t length = 0;
  std::memcpy(&length, &header[magic.size()], sizeof length);
  require_within(length, limit);

  const std::string body = receive_exactly(socket, length);
  Decoder decoder(body);
  if (decoder.next<std::string>() != protocol_version) {
    throw FormatError("the shim and the daemon are of different versions (reinstall nvcc-lite)");
  }
  auto value = decoder.next<Value>();
  decoder.finish();
  return value;
}

} // namespace

void send_request(int socket, const Request& request) {
  send_message(socket, frame(request, max_request_bytes));
}

void send_reply(int socket, Reply reply) {
  ReplyHead head{std::move(reply)};
  std::vector<std::string> contents;
  for (OutputFile& file : head.reply.files) {
    head.file_sizes.push_back(file.bytes.size());
    contents.push_back(std::exchange(file.bytes, {}));
  }
  require_files_within(head, max_reply_bytes);
  send_message(socket, frame(head, max_reply_bytes));
  for (const std::string& bytes : contents) {
    send_message(socket, bytes);
  }
}

void send_wait(int socket, const std::string& tokens) {
  // A local socket takes so short a message whole or not at all.
  const std::string message =
      frame(ReplyHead{{.action = Reply::Action::wait, .tokens = tokens}}, 4096);
  send(socket, message.data(), message.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
}

Request receive_request(int socket) {
  auto request = receive_message<Request>(socket, max_request_bytes);
  if (request.command > Command::doctor) {
    throw FormatError("the command is unknown");
  }
  return request;
}

Reply receive_reply(int socket, std::size_t limit) {
  auto head = receive_message<ReplyHead>(socket, limit);
  std::vector<OutputFile>& files = head.reply.files;
  if (head.file_sizes.size() != files.size()) {
    throw FormatError("the reply does not give each file's size");
  }
  require_files_within(head, limit);
  for (std::size_t index = 0; index < files.size(); ++index) {
    files[index].bytes = receive_exactly(socket, head.file_sizes[index]);
  }
  return std::move(head.reply);
}

} // namespace nvcc_lite
