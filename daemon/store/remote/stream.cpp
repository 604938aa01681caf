#include "store/remote/stream.h"

#include "common/files.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <system_error>

namespace nvcc_lite {
namespace {

using Addresses = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

Addresses resolve(std::string host, const std::string& port, const Deadline& deadline) {
  std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
  const auto found = std::make_shared<Addresses>(nullptr, freeaddrinfo);
  deadline.run([found, host, port] {
    addrinfo hints{};
    hints.ai_socktype = SOCK_STREAM;
    addrinfo* list = nullptr;
    if (const int error = getaddrinfo(host.c_str(), port.c_str(), &hints, &list); error != 0) {
      throw std::runtime_error(gai_strerror(error));
    }
    found->reset(list);
  });
  return std::move(*found);
}

} // namespace

Stream::Stream(const sockaddr& address, unsigned length, const Deadline& deadline)
    : socket_(socket(address.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)),
      buffer_(64 << 10) {
  int error = socket_ && connect(socket_.get(), &address, length) == 0 ? 0 : errno;
  // A local socket says this while its backlog is full.
  while (error == EAGAIN) {
    poll(nullptr, 0, std::min(deadline.milliseconds_left(), 2));
    error = connect(socket_.get(), &address, length) == 0 ? 0 : errno;
  }
  if (error == EINPROGRESS) {
    wait(POLLOUT, deadline);
    socklen_t size = sizeof error;
    getsockopt(socket_.get(), SOL_SOCKET, SO_ERROR, &error, &size);
  }
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot connect");
  }
}

Stream Stream::to_host(const std::string& host, const std::string& port, const Deadline& deadline) {
  const Addresses addresses = resolve(host, port, deadline);
  for (const addrinfo* each = addresses.get();; each = each->ai_next) {
    try {
      Stream stream(*each->ai_addr, each->ai_addrlen, deadline);
      const int on = 1;
      setsockopt(stream.socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
      return stream;
    } catch (const std::system_error&) {
      if (each->ai_next == nullptr) {
        throw;
      }
    }
  }
}

Stream Stream::to_path(const std::string& path, const Deadline& deadline) {
  sockaddr_un address{AF_UNIX, {}};
  if (path.size() >= sizeof address.sun_path) {
    throw std::runtime_error("the socket's path is too long");
  }
  path.copy(address.sun_path, path.size());
  return {reinterpret_cast<const sockaddr&>(address), sizeof address, deadline};
}

void Stream::send(std::string_view bytes, Deadline& deadline) {
  while (!bytes.empty()) {
    const ssize_t count = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count >= 0) {
      bytes.remove_prefix(count);
      deadline.moved(count);
    } else if (errno == EAGAIN || errno == EINTR) {
      wait(POLLOUT, deadline);
    } else {
      throw_errno("cannot send");
    }
  }
}

std::string Stream::receive(std::size_t count, Deadline& deadline) {
  std::string bytes;
  while (bytes.size() < count) {
    bytes += take(count - bytes.size(), deadline);
  }
  return bytes;
}

void Stream::receive(std::uint64_t count, Download& entry, Deadline& deadline) {
  Download::check_size(count);
  while (count > 0) {
    const std::string_view piece = take(count, deadline);
    entry.append(piece);
    count -= piece.size();
  }
}

std::string Stream::receive_line(Deadline& deadline) {
  std::string line;
  while (!line.ends_with('\n')) {
    if (line.size() == 1024) {
      throw std::runtime_error("its answer has an endless line");
    }
    line += take(1, deadline);
  }
  return line;
}

void Stream::wait(short events, const Deadline& deadline) const {
  pollfd watched{socket_.get(), events, 0};
  while (poll(&watched, 1, deadline.milliseconds_left()) <= 0) {
  }
}

std::string_view Stream::take(std::size_t at_most, Deadline& deadline) {
  while (unread_.empty()) {
    wait(POLLIN, deadline);
    const ssize_t count = recv(socket_.get(), buffer_.data(), buffer_.size(), 0);
    if (count > 0) {
      unread_ = {buffer_.data(), static_cast<std::size_t>(count)};
      deadline.moved(count);
    } else if (count == 0) {
      throw std::runtime_error("it closed the connection");
    } else if (errno != EAGAIN && errno != EINTR) {
      throw_errno("cannot receive");
    }
  }
  const std::string_view taken = unread_.substr(0, at_most);
  unread_.remove_prefix(taken.size());
  return taken;
}

} // namespace nvcc_lite
