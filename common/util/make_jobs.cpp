#include "common/util/make_jobs.h"

#include "common/util/text.h"

#include <fcntl.h>
#include <sys/stat.h>

namespace nvcc_lite {
namespace {

// Opening it anew gives a description of our own, which can be non-blocking while make's is not.
UniqueFd open_pipe(const std::string& reader, const std::string& writer) {
  struct stat from {};
  struct stat to {};
  const bool one_pipe = stat(reader.c_str(), &from) == 0 && stat(writer.c_str(), &to) == 0 &&
                        S_ISFIFO(from.st_mode) && from.st_ino == to.st_ino;
  return UniqueFd(one_pipe ? open(reader.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1);
}

} // namespace

MakeJobs MakeJobs::of(std::string_view makeflags, std::string_view process) {
  MakeJobs jobs;
  std::string address;
  for (const std::string& word : split(makeflags)) {
    if (word == "--") {
      break; // Variable assignments follow.
    }
    if (starts_with_any(word, {"--jobserver-auth=", "--jobserver-fds="})) {
      address = word.substr(word.find('=') + 1);
    }
    jobs.limited |= word == "-j1" || !address.empty();
  }
  const Words descriptors = split(address, ",");
  if (address.starts_with("fifo:")) {
    jobs.tokens = open_pipe(address.substr(5), address.substr(5));
  } else if (descriptors.size() == 2 && parse_number<unsigned>(descriptors[0]) &&
             parse_number<unsigned>(descriptors[1])) {
    const std::string folder = "/proc/" + std::string(process) + "/fd/";
    jobs.tokens = open_pipe(folder + descriptors[0], folder + descriptors[1]);
  }
  return jobs;
}

} // namespace nvcc_lite
