// The socket below Redis and the storage helpers.
#include "store/remote/stream.h"
#include "tests/remote/servers.h"

#include <sys/socket.h>
#include <sys/un.h>

namespace nvcc_lite::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ThrowsMessage;

TEST(Stream, WaitsForRoomInALocalListenersBacklog) {
  const Sandbox box;
  const std::string path = box.path("busy.sock");
  sockaddr_un address{AF_UNIX, {}};
  path.copy(address.sun_path, path.size());
  const UniqueFd listener(socket(AF_UNIX, SOCK_STREAM, 0));
  ASSERT_EQ(bind(listener.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  ASSERT_EQ(listen(listener.get(), 0), 0); // It holds one connection.

  RemoteSpec spec;
  Deadline patient(spec, Direction::read);
  const Stream first = Stream::to_path(path, patient);
  spec.request_timeout = 50ms;
  EXPECT_THAT([&] { Stream::to_path(path, Deadline(spec, Direction::read)); },
              ThrowsMessage<RemoteFailure>(HasSubstr("took too long")));

  const std::jthread server([&] {
    std::this_thread::sleep_for(20ms);
    const UniqueFd earlier(accept(listener.get(), nullptr, nullptr));
    const UniqueFd later(accept(listener.get(), nullptr, nullptr));
    send(later.get(), "hello\n", 6, MSG_NOSIGNAL);
  });
  EXPECT_EQ(Stream::to_path(path, patient).receive_line(patient), "hello\n");
}

} // namespace
} // namespace nvcc_lite::testing
