// A shared folder. A dead network file system blocks its caller, so all calls run under a deadline.
#include "common/util/files.h"
#include "common/util/paths.h"
#include "store/remote/backend.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <system_error>

namespace nvcc_lite {
namespace {

struct Reader {
  static constexpr std::size_t piece_bytes = 2 * Deadline::stride;

  std::string path;
  bool touches = false;
  UniqueFd file{};
  std::string piece{};
  std::uint64_t left = 0;

  void start() {
    // O_NONBLOCK keeps a named pipe from hanging the reader.
    file.reset(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (!file && errno == ENOENT) {
      return;
    }
    struct stat status {};
    if (!file || fstat(file.get(), &status) != 0) {
      throw_errno(path);
    }
    left = status.st_size;
    Download::check_size(left);
    if (touches) {
      futimens(file.get(), nullptr);
    }
    advance();
  }

  void advance() {
    piece.resize(std::min<std::uint64_t>(left, piece_bytes));
    const ssize_t count = read(file.get(), piece.data(), piece.size());
    if (count < 0) {
      throw_errno(path);
    }
    piece.resize(count);
    left = count == 0 ? 0 : left - count;
  }
};

class FileConnection : public RemoteConnection {
public:
  explicit FileConnection(const Endpoint& endpoint)
      : spec_(endpoint.spec), folder_(percent_decode(endpoint.url.path)),
        umask_(spec_.umask ? spec_.umask : endpoint.settings.umask) {}

  Found get(const Digest& key, Download& entry, Deadline& deadline) override {
    const auto reader = std::make_shared<Reader>(Reader{path_of(key), spec_.update_mtime});
    run(deadline, [reader] { reader->start(); });
    entry.append(reader->piece);
    while (reader->left > 0) {
      deadline.moved(reader->piece.size());
      run(deadline, [reader] { reader->advance(); });
      entry.append(reader->piece);
    }
    return reader->file ? Found::yes : Found::no;
  }

  bool put(const Digest& key, std::string entry, Deadline& deadline) override {
    deadline.moved(entry.size());
    run(deadline,
        [path = path_of(key), entry = std::move(entry), folders = mode(0777), files = mode(0666)] {
          make_folders(path.substr(0, path.rfind('/')), folders);
          replace_file(path, entry, files);
        });
    return true;
  }

private:
  // One file that another user has made unreadable says little about the next.
  static void run(const Deadline& deadline, std::function<void()> work) {
    try {
      deadline.run(std::move(work));
    } catch (const std::system_error& error) {
      throw RemoteFailure(RemoteFailure::Kind::rejected, error.what());
    }
  }

  std::string path_of(const Digest& key) const {
    return absolute_in(folder_, shared_path(key, spec_.layout));
  }
  std::optional<mode_t> mode(mode_t widest) const {
    return umask_ ? std::optional<mode_t>(widest & ~*umask_) : std::nullopt;
  }

  const RemoteSpec& spec_;
  std::string folder_;
  std::optional<unsigned> umask_;
};

} // namespace

Dialer file_dialer(const Endpoint& endpoint) {
  return [&endpoint](Deadline&) { return std::make_unique<FileConnection>(endpoint); };
}

} // namespace nvcc_lite
