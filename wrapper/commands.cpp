#include "wrapper/commands.h"

#include "wrapper/client.h"

#include <fmt/core.h>

namespace nvcc_lite {

bool is_command(std::string_view word) {
  return is_one_of(word, {"status", "stop"});
}

int run_command(const Words& arguments, const Config& config, const Environment& /*environment*/) {
  const Command command = has(arguments, "stop") ? Command::stop : Command::status;
  const auto reply = ask_running_daemon({command, config.settings});
  fmt::print("{}", reply ? reply->out : "No daemon is running.\n");
  return 0;
}

} // namespace nvcc_lite
