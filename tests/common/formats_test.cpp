// What is read from outside: values as users write them, the codec, messages and entries.
#include "common/protocol/protocol.h"
#include "common/settings/values.h"
#include "common/util/codec.h"
#include "common/util/files.h"
#include "store/entry.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <sys/socket.h>

#include <array>
#include <cstring>
#include <thread>

namespace nvcc_lite {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Arch, ReadsEverySpelling) {
  for (const auto& [text, name] : std::map<std::string, std::string>{{"86", "86"},
                                                                     {"8.6", "86"},
                                                                     {"SM86", "86"},
                                                                     {"sm_90a", "90a"},
                                                                     {"9.0A", "90a"},
                                                                     {"compute_100f", "100f"},
                                                                     {"12.0", "120"},
                                                                     {"lto_80", "80"}}) {
    EXPECT_EQ(Arch::parse(text).value_or(Arch()).name(), name) << text;
  }
}

TEST(Arch, RefusesWhatIsNotOne) {
  for (const char* text : {"", "8", "8x", "sm_", "a", "-86", "8.", ".86", "8.6.0", "90af", "860",
                           "sm_sm_86", "4294967382"}) {
    EXPECT_FALSE(Arch::parse(text)) << text;
  }
}

TEST(ArchChoice, IsAListWithAnySeparatorAndNoRepeats) {
  EXPECT_EQ(ArchChoice::parse("8.6; sm_90a,AUTO 86,\toldest,").text(), "oldest,auto,86,90a");
  EXPECT_TRUE(ArchChoice::parse("oldest").trims());
  EXPECT_FALSE(ArchChoice::parse("").trims());
  EXPECT_FALSE(ArchChoice::parse("86,all").trims());
  EXPECT_THAT([] { ArchChoice::parse("all,8x"); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("\"8x\" is not an architecture")));
}

TEST(Size, ReadsDecimalAndBinaryUnits) {
  EXPECT_EQ(parse_size("123"), 123U);
  EXPECT_EQ(parse_size("1.5gb"), 1'500'000'000U);
  EXPECT_EQ(parse_size("500 MiB"), 500U << 20);
  EXPECT_EQ(parse_size("2B"), 2U);
  for (const char* text : {"", "G", "-1G", "1,5G", "1.2.3", "1e9", "10GBs", "9999999T"}) {
    EXPECT_THROW(parse_size(text), std::invalid_argument) << text;
  }
}

TEST(Size, IsShownInTheUnitThatItRoundsTo) {
  EXPECT_EQ(format_size(999), "999 B");
  EXPECT_EQ(format_size(999'900), "999.9 kB");
  EXPECT_EQ(format_size(999'999), "1.0 MB");
  EXPECT_EQ(format_size(5'000'000'000'000'000), "5000.0 TB");
}

TEST(Duration, NeedsAUnit) {
  EXPECT_EQ(parse_duration("45s"), 45U);
  EXPECT_EQ(parse_duration("7d"), 7U * 86400);
  for (const char* text : {"", "7", "d", "-1h", "1.5h", "99999999999d"}) {
    EXPECT_THROW(parse_duration(text), std::invalid_argument) << text;
  }
}

TEST(ServiceUrl, IsAHostAndAPortAndNothingElse) {
  EXPECT_EQ(parse_service_url("GRPC://Farm.example/"), "grpc://farm.example:80");
  EXPECT_EQ(parse_service_url("grpcs://[::1]"), "grpcs://[::1]:443");
  EXPECT_EQ(parse_service_url("grpc://10.0.0.1:8980"), "grpc://10.0.0.1:8980");
  for (const char* text :
       {"farm", "farm:80", "grpc:farm", "grpc://", "http://farm", "grpc://farm:0", "grpc://farm:x",
        "grpc://farm:70000", "grpc://me@farm", "grpc://farm/path", "grpc://farm?a", "grpc://a b"}) {
    EXPECT_THROW(parse_service_url(text), std::invalid_argument) << text;
  }
}

// One field of each kind that the codec knows.
struct Sample {
  std::int64_t number = 0;
  double real = 0;
  bool flag = false;
  std::optional<std::string> maybe{};
  std::vector<Words> lists{};

  bool operator==(const Sample&) const = default;
  static auto fields(auto& s) { return std::tie(s.number, s.real, s.flag, s.maybe, s.lists); }
};

TEST(Codec, WritesTheDocumentedBytes) {
  using namespace std::string_literals;
  EXPECT_EQ(encode(Sample{300, 0, true, "hi", {{"a"}}}),
            "\xAC\x02\x00\x01\x01\x02hi\x01\x01\x01\x61"s);
}

TEST(Codec, RefusesAValueCutAtAnyLengthOrFollowedByMore) {
  const std::string bytes = encode(Sample{-1, 0.5, true, "text", {{"a", ""}, {}}});
  for (std::size_t length = 0; length < bytes.size(); ++length) {
    EXPECT_THROW(decode<Sample>(bytes.substr(0, length)), FormatError) << length;
  }
  EXPECT_THROW(decode<Sample>(bytes + 'x'), FormatError);
}

TEST(Codec, RefusesANumberThatDoesNotFit) {
  EXPECT_THROW(decode<std::uint8_t>(encode(256)), FormatError);
  EXPECT_THROW(decode<bool>(encode(2)), FormatError);
  EXPECT_THROW(decode<std::uint64_t>(std::string(10, '\x80') + '\1'), FormatError);
}

TEST(Codec, RefusesACountBeforeAllocatingForIt) {
  const std::string huge = encode(std::uint64_t{1} << 60);
  EXPECT_THROW(decode<std::string>(huge + "abc"), FormatError);
  EXPECT_THROW(decode<Words>(huge + "abc"), FormatError);

  // Each item is one byte when encoded and far more than `max_expansion` when decoded.
  using Wide = std::vector<std::optional<Request>>;
  EXPECT_EQ(decode<Wide>(encode(Wide(2))).size(), 2U);
  EXPECT_THROW(decode<Wide>(encode(Wide(1000))), FormatError);
}

// The bytes that `send` writes to a socket.
template <typename Send>
std::string sent_by(Send send) {
  std::array<int, 2> ends{};
  EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  const UniqueFd reader(ends[0]);
  const std::jthread sender([&] { send(UniqueFd(ends[1]).get()); });
  return read_all(reader.get());
}

// A connection on which `bytes` arrived before the peer closed it.
UniqueFd arriving(std::string_view bytes) {
  std::array<int, 2> ends{};
  EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  write_all(UniqueFd(ends[1]).get(), bytes);
  return UniqueFd(ends[0]);
}

std::string framed(const std::string& body, std::size_t claimed_length) {
  std::string message = "NVL1....";
  const auto length = static_cast<std::uint32_t>(claimed_length);
  std::memcpy(&message[4], &length, sizeof length);
  return message + body;
}

std::string framed(const std::string& body) {
  return framed(body, body.size());
}

Request sample_request() {
  Request request{Command::compile,
                  {{}, {"/bin/nvcc", "", "a b\n\xFF"}, "/src", {{"A=1"}}, {true}}};
  request.call.settings.archs = ArchChoice::parse("oldest,90a");
  request.call.settings.compression_level = -5;
  return request;
}

std::string body_of(const Request& request) {
  return encode(std::string(protocol_version)) + encode(request);
}

TEST(Protocol, CarriesARequestInTheDocumentedFrame) {
  const std::string bytes = sent_by([](int socket) { send_request(socket, sample_request()); });
  EXPECT_EQ(bytes, framed(body_of(sample_request())));
  const Request request = receive_request(arriving(bytes).get());
  EXPECT_EQ(request.call.arguments, sample_request().call.arguments);
  EXPECT_EQ(request.call.environment.get("A"), "1");
  EXPECT_EQ(request.call.settings.archs.text(), "oldest,90a");
  EXPECT_EQ(request.call.settings.compression_level, -5);
  EXPECT_TRUE(request.call.surroundings.terminal);
}

// A setting that is missing from Settings::fields would reach the daemon as its default.
TEST(Protocol, CarriesEverySetting) {
  for (const SettingRow& row : setting_rows()) {
    Settings settings;
    const std::string by_default = row.show(settings);
    for (const char* value :
         {"1", "0", "86", "2", "file:/shared", "grpc://farm", "prefer", "a=b", "parking"}) {
      try {
        row.read(settings, value);
      } catch (const std::invalid_argument&) {
        continue;
      }
      if (row.show(settings) != by_default) {
        break;
      }
    }
    EXPECT_NE(row.show(settings), by_default) << row.key;
    EXPECT_EQ(row.show(decode<Settings>(encode(settings))), row.show(settings)) << row.key;
  }
}

TEST(Protocol, CarriesAReplyLargerThanTheSocketsBuffer) {
  std::array<int, 2> ends{};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  const UniqueFd shim(ends[0]);
  const Reply sent{Reply::Action::finish, 2, "out", "err", {{"a.o", std::string(4 << 20, 'x')}}};
  const std::jthread daemon([&] { send_reply(UniqueFd(ends[1]).get(), sent); });
  EXPECT_TRUE(encode(receive_reply(shim.get())) == encode(sent));
}

TEST(Protocol, TakesAMessageCutAtAnyLengthForABrokenConnection) {
  const std::string request = framed(body_of(sample_request()));
  for (std::size_t length = 0; length < request.size(); ++length) {
    EXPECT_THROW(receive_request(arriving(request.substr(0, length)).get()), std::system_error);
  }
  const std::string reply = sent_by([](int socket) {
    send_reply(socket, {Reply::Action::finish, 0, "out", "err", {{"a.o", "bytes"}}});
  });
  for (std::size_t length = 0; length < reply.size(); ++length) {
    EXPECT_THROW(receive_reply(arriving(reply.substr(0, length)).get()), std::system_error);
  }
}

TEST(Protocol, RefusesABodyCutAtAnyLength) {
  const std::string body = body_of(sample_request());
  for (std::size_t length = 0; length < body.size(); ++length) {
    EXPECT_THROW(receive_request(arriving(framed(body.substr(0, length))).get()), FormatError);
  }
}

TEST(Protocol, NamesWhatIsWrongWithAMessage) {
  const auto refusal = [](const std::string& bytes) {
    return [bytes] { receive_request(arriving(bytes).get()); };
  };
  const auto says = [](const char* text) { return ThrowsMessage<FormatError>(HasSubstr(text)); };
  EXPECT_THAT(refusal("GET / HTTP/1.1\r\n"), says("not nvcc-lite"));
  EXPECT_THAT(refusal(framed(encode(std::string("0.0.0/1")))), says("different versions"));
  EXPECT_THAT(refusal(framed(body_of({Command{200}}))), says("command is unknown"));
  EXPECT_THAT(refusal(framed("", max_request_bytes + 1)), says("past the limit"));
  EXPECT_THAT([] { receive_reply(arriving(framed("", max_reply_bytes + 1)).get()); },
              says("past the limit"));
}

TEST(Protocol, RefusesAReplysFilesPastTheLimitOrWithoutSizes) {
  const std::string bytes(600, 'x');
  const Reply reply{.files = {{"a.o", bytes}, {"a.d", ""}, {"a.dwo", bytes}}};
  const std::string sent = sent_by([&](int socket) { send_reply(socket, reply); });
  EXPECT_EQ(encode(receive_reply(arriving(sent).get(), 1200)), encode(reply));
  EXPECT_THAT([&] { receive_reply(arriving(sent).get(), 1199); },
              ThrowsMessage<FormatError>(HasSubstr("past the limit")));

  const std::string no_sizes = encode(std::string(protocol_version)) + encode(reply) + encode(0);
  EXPECT_THAT([&] { receive_reply(arriving(framed(no_sizes)).get()); },
              ThrowsMessage<FormatError>(HasSubstr("each file's size")));
}

TEST(Protocol, SendsNothingOfARequestPastTheLimit) {
  const Request request{Command::compile, {{}, {std::string(max_request_bytes, 'x')}}};
  EXPECT_EQ(sent_by([&](int socket) { EXPECT_THROW(send_request(socket, request), FormatError); }),
            "");
}

const Digest key{1, 2};

// An entry whose checksum is right, whatever its frame.
std::string entry_around(const std::string& frame) {
  const Digest checksum = Digest::of(frame);
  return seal_entry(key, "", 1).substr(0, 21) +
         std::string(reinterpret_cast<const char*>(&checksum), sizeof checksum) + frame;
}

// A zstd frame that states `size` and holds the three bytes "abc".
std::string frame_claiming(std::uint64_t size) {
  return "\x28\xB5\x2F\xFD\xE0" + std::string(reinterpret_cast<const char*>(&size), sizeof size) +
         std::string("\x19\0\0abc", 6);
}

TEST(Entry, IsCompressedAndOpensOnlyUnderItsKey) {
  const std::string payload(1 << 20, 'x');
  const std::string entry = seal_entry(key, payload, 1);
  EXPECT_LT(entry.size(), 1000U);
  EXPECT_TRUE(open_entry(key, entry) == payload);
  EXPECT_FALSE(open_entry({1, 3}, entry));
}

TEST(Entry, IsRefusedWhenCutAtAnyLengthOrChangedInAnyBit) {
  const std::string entry = seal_entry(key, "the payload, the payload, the payload", 1);
  EXPECT_FALSE(open_entry(key, entry + '\0'));
  for (std::size_t at = 0; at < entry.size(); ++at) {
    EXPECT_FALSE(open_entry(key, entry.substr(0, at))) << at;
    for (int bit = 0; bit < 8; ++bit) {
      std::string changed = entry;
      changed[at] = static_cast<char>(changed[at] ^ (1 << bit));
      EXPECT_FALSE(is_intact_entry(key, changed)) << at;
    }
  }
}

TEST(Entry, IsRefusedWhenItsFrameMisstatesItsSize) {
  ASSERT_EQ(open_entry(key, entry_around(frame_claiming(3))), "abc");
  for (const std::uint64_t size : {2UL, 4UL, max_payload_bytes, max_payload_bytes + 1, ~0UL}) {
    EXPECT_FALSE(open_entry(key, entry_around(frame_claiming(size)))) << size;
  }
  EXPECT_FALSE(open_entry(key, entry_around("not a frame")));
}

TEST(Hasher, AgreesWithOneShotHashingAndKeepsFieldsApart) {
  const auto digest_of = [](void (Hasher::*add)(std::string_view), const Words& pieces) {
    Hasher hasher;
    for (const std::string& piece : pieces) {
      (hasher.*add)(piece);
    }
    return hasher.digest();
  };
  EXPECT_EQ(digest_of(&Hasher::update, {"ab", "c"}), Digest::of("abc"));
  EXPECT_NE(digest_of(&Hasher::update_field, {"ab", "c"}),
            digest_of(&Hasher::update_field, {"a", "bc"}));
}

// Every run gets the same cases, unless RC_PARAMS asks for others.
template <typename Property>
void expect_property(Property property) {
  setenv("RC_PARAMS", "seed=1 max_success=200", 0);
  EXPECT_TRUE(rc::check(std::move(property)));
}

TEST(Property, AnyValueSurvivesTheCodecAndAnEntry) {
  expect_property([] {
    const Sample sample{*rc::gen::arbitrary<std::int64_t>(),
                        *rc::gen::arbitrary<double>(),
                        *rc::gen::arbitrary<bool>(),
                        *rc::gen::arbitrary<std::string>(),
                        {*rc::gen::arbitrary<Words>(), {}}};
    const std::string entry = seal_entry(key, encode(sample), *rc::gen::inRange(-5, 6));
    RC_ASSERT(decode<Sample>(open_entry(key, entry).value_or("")) == sample);
  });
}

TEST(Property, ADamagedRequestIsRefusedOrReadsAsSomeRequest) {
  expect_property([] {
    std::string bytes = encode(sample_request());
    bytes[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, bytes.size()))] =
        *rc::gen::arbitrary<char>();
    try {
      RC_ASSERT(encode(decode<Request>(bytes)).size() <= bytes.size());
    } catch (const FormatError&) {
      RC_SUCCEED();
    }
  });
}

} // namespace
} // namespace nvcc_lite
