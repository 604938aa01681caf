// A client's socket, on which nothing waits past a deadline. Failures are exceptions.
#pragma once

#include "store/remote/transfer.h"

#include <memory>

namespace nvcc_lite {

class Stream {
public:
  // Both throw std::system_error if nothing listens there.
  static Stream to_host(const std::string& host, const std::string& port, const Deadline& deadline);
  static Stream to_path(const std::string& path, const Deadline& deadline);

  Stream(Stream&&) noexcept;
  ~Stream();

  void send(std::string_view bytes, Deadline& deadline);

  std::string receive(std::size_t count, Deadline& deadline);
  void receive(std::uint64_t count, Download& entry, Deadline& deadline);
  std::string receive_line(Deadline& deadline); // With its newline; 1 KiB at most.

private:
  struct Socket; // Asio's headers take long to compile, so only one file sees them.

  explicit Stream(std::unique_ptr<Socket> socket);

  std::string_view take(std::size_t at_most, Deadline& deadline);

  std::unique_ptr<Socket> socket_;
  std::vector<char> buffer_;
  std::string_view unread_;
};

} // namespace nvcc_lite
