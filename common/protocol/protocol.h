// What the shim and the daemon say to each other: one request and one last reply on each
// connection.
//
//   message := "NVL1" length body     (length: 4 bytes, little-endian)
//   body    := version value          (encoded as in codec.h)
//   reply   := message contents...    (the value has the files' sizes in place of their contents)
//
// Until that reply, the daemon sends a `wait` reply twice a second, and whenever it takes or
// returns one of make's tokens. A shim that hears nothing returns those tokens itself, and sends
// one byte to say so. The daemon takes a closed connection to mean that the shim is gone, and ends
// its steps.
#pragma once

#include "common/protocol/invocation.h"

namespace nvcc_lite {

inline constexpr std::string_view protocol_version = NVCC_LITE_VERSION "/5";
inline constexpr std::size_t max_request_bytes = 16 << 20;
inline constexpr std::size_t max_reply_bytes = std::size_t{3} << 30;

// The descriptor on which a new daemon inherits its listening socket.
inline constexpr int listener_fd = 3;

enum class Command : std::uint8_t {
  compile,
  status,      // Replies with a JSON object.
  flush,       // Writes the counters and the journal.
  settle,      // Also waits for uploads, and enforces the size limit.
  stop,        // Settles, finishes running compiles and exits.
  clear,       // Removes every entry.
  cleanup,     // Recounts the cache and enforces the size limit.
  evict_older, // Removes the entries unused for `age_seconds`.
  keys,   // Replies with the keys of the last compile of source `arguments[0]` to `arguments[1]`.
  doctor, // Replies with a JSON list of findings about `arguments[0]`.
};

struct Request {
  Command command = Command::compile;
  Invocation call{}; // Most commands use only its settings.
  std::uint64_t age_seconds = 0;

  static auto fields(auto& s) { return std::tie(s.command, s.call, s.age_seconds); }
};

// The shim writes the outputs, so that they get its umask and none appears after it has gone.
struct OutputFile {
  std::string path;
  std::string bytes;

  static auto fields(auto& self) { return std::tie(self.path, self.bytes); }
};

// One call as several, which together do the same.
struct CallParts {
  std::vector<Words> compiles{};
  Words link{};    // Empty if the call only compiles.
  Words objects{}; // Those that only the link needs.

  static auto fields(auto& s) { return std::tie(s.compiles, s.link, s.objects); }
};

struct Reply {
  enum class Action : std::uint8_t {
    finish,
    run_compiler,
    run_wrapper, // The same, but any compiler that it starts is to come back as a call of its own.
    run_parts,
    wait,
  };

  Action action = Action::finish;
  int exit_status = 0;
  std::string out{};
  std::string err{};
  std::vector<OutputFile> files{};
  Words arguments{};    // With run_compiler: replaces the command, unless empty.
  Words removed{};      // Files that the failed compiler would have removed.
  std::string tokens{}; // With wait: those of make that the daemon holds for this call.
  CallParts parts{};

  static auto fields(auto& s) {
    return std::tie(s.action, s.exit_status, s.out, s.err, s.files, s.arguments, s.removed,
                    s.tokens, s.parts);
  }
};

// All four throw std::system_error for a broken connection, and FormatError for a message that is
// malformed, past its limit or of another version.
void send_request(int socket, const Request& request);
void send_reply(int socket, Reply reply);
Request receive_request(int socket);
Reply receive_reply(int socket, std::size_t limit = max_reply_bytes);

// Sends a `wait` reply, unless the shim has left so many unread that it would block.
void send_wait(int socket, const std::string& tokens);

} // namespace nvcc_lite
