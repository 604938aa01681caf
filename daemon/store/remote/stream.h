// A client's socket, on which nothing waits past a deadline. Failures are exceptions.
#pragma once

#include "common/unique_fd.h"
#include "store/remote/transfer.h"

struct sockaddr;

namespace nvcc_lite {

class Stream {
public:
  static Stream to_host(const std::string& host, const std::string& port, const Deadline& deadline);
  static Stream to_path(const std::string& path, const Deadline& deadline);

  void send(std::string_view bytes, Deadline& deadline);

  std::string receive(std::size_t count, Deadline& deadline);
  void receive(std::uint64_t count, Download& entry, Deadline& deadline);
  std::string receive_line(Deadline& deadline); // With its newline; 1 KiB at most.

private:
  Stream(const sockaddr& address, unsigned length, const Deadline& deadline);

  void wait(short events, const Deadline& deadline) const;
  std::string_view take(std::size_t at_most, Deadline& deadline);

  UniqueFd socket_;
  std::vector<char> buffer_;
  std::string_view unread_;
};

} // namespace nvcc_lite
