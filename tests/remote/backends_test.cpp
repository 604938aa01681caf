// Each back end against its server, without a daemon.
#include "store/remote/stream.h"
#include "tests/remote/backends.h"

#include <sys/socket.h>

#include <csignal>

namespace nvcc_lite::testing {
namespace {

using namespace std::chrono_literals;

TEST_F(Backends, AFolderHoldsEntriesInEitherLayout) {
  expect_working(folder);
  EXPECT_TRUE(box.exists("shared/" + name(1).insert(2, "/")));
  expect_working("file://" + box.path("a%20b") + " @layout=flat");
  EXPECT_TRUE(box.exists("a b/" + name(1)));
  EXPECT_EQ(files_in("."), 6);
}

TEST_F(Backends, AFolderFollowsUmaskAndUpdateMtime) {
  upload(folder + " @umask=007 @layout=flat");
  EXPECT_EQ(box.must("stat -c %a shared shared/*; touch -d 2001-01-01 shared/*").out, "770\n660\n");
  EXPECT_TRUE(open(folder + " @layout=flat")->get(key(0)));
  EXPECT_EQ(files_in("shared -mtime +9"), 1);
  EXPECT_TRUE(open(folder + " @layout=flat @update-mtime")->get(key(0)));
  EXPECT_EQ(files_in("shared -mtime +9"), 0);
}

TEST_F(Backends, AFolderFollowsEachCallersUmaskSetting) {
  Settings chosen = settings(folder + " @layout=flat");
  for (const auto& [number, mask, mode] : {std::tuple(0, 002, "664\n"), {1, 077, "600\n"}}) {
    chosen.umask = mask;
    pool->open(chosen, environment)->put(key(number), entry(number));
    pool->drain();
    EXPECT_EQ(box.must("stat -c %a shared/" + name(number)).out, mode);
  }
}

TEST_F(Backends, AnEntryCutOrChangedAnywhereIsAMissThatAnUploadMends) {
  const auto remote = open(folder + " @layout=flat");
  const std::string whole = entry(0);
  Words damaged{entry(1), whole + 'x'};
  for (std::size_t at = 0; at < whole.size(); ++at) {
    damaged.push_back(whole.substr(0, at));
    damaged.emplace_back(whole)[at] ^= 1;
  }
  for (const std::string& bytes : damaged) {
    box.write("shared/" + name(0), bytes);
    ASSERT_FALSE(remote->get(key(0)));
    remote->put(key(0), whole);
    ASSERT_EQ(counted(), "errors=1 writes=1");
    ASSERT_TRUE(remote->get(key(0)) == whole);
    ASSERT_EQ(counted(), "hits=1");
  }
}

TEST_F(Backends, OddThingsInAFolderAreErrors) {
  box.must("mkdir shared; cd shared; mkfifo " + name(0) + "; mkdir " + name(1) +
           "; truncate -s 1G " + name(2));
  for (int number = 0; number < 3; ++number) {
    EXPECT_FALSE(open(folder + " @layout=flat")->get(key(number)));
    EXPECT_EQ(counted(), "errors=1");
  }
  box.write("plain", "");
  expect_failing("file:" + box.path("plain"), "Not a directory", "errors=3");
}

TEST_F(Backends, AreReadInOrderAndWrittenUnlessReadOnly) {
  upload(folder + "-ci");
  const auto remote = open(folder + "-a " + folder + "-ci read-only " + folder + "-b");
  EXPECT_TRUE(remote->get(key(0)));
  EXPECT_FALSE(remote->get(key(1)));
  remote->put(key(1), entry(1));
  EXPECT_EQ(counted(), "hits=1 misses=1 writes=3");
  EXPECT_EQ(files_in("shared-ci"), 1);
  EXPECT_EQ(files_in("shared-a shared-b"), 2);
}

TEST_F(Backends, ShardsFollowTheirWeightsAndANewOneTakesOnlyItsShare) {
  upload(folder + "/* shards=a(3),b", 400);
  EXPECT_EQ(files_in("shared"), 400);
  EXPECT_NEAR(files_in("shared/a"), 300, 30);
  counted();
  for (int number = 0; number < 400; ++number) {
    open(folder + "/* shards=c,b,a(3)")->get(key(number));
  }
  EXPECT_NEAR(static_cast<double>(counters.take().get(Event::remote_hit)), 320, 30);
}

TEST_F(Backends, NginxHoldsEntriesInEachLayout) {
  const Nginx nginx(box);
  expect_working(nginx.url(""));
  EXPECT_TRUE(box.exists("www/" + name(1).insert(2, "/")));
  expect_working(nginx.url("/flat/ @layout=flat @keep-alive=false"));
  EXPECT_TRUE(box.exists("www/flat/" + name(1)));
  expect_working(nginx.url("/bazel @layout=bazel"));
  EXPECT_TRUE(box.exists("www/bazel/ac/" + name(1) + std::string(24, '0')));
  EXPECT_THAT(box.read("access.log"), Not(HasSubstr("MKCOL")));
  expect_working(nginx.url("/dav/two/levels"));
  // nginx logs a request only after it has answered.
  EXPECT_TRUE(eventually([&] { return contains(box.read("access.log"), "MKCOL /dav/two/ "); }));
}

TEST_F(Backends, NginxGetsCredentials) {
  const Nginx nginx(box);
  expect_working(nginx.url("/token @bearer-token=" + secret));
  expect_working("http://ci:" + secret + '@' + nginx.port.address() + "/login");
  expect_working(nginx.url("/header @header=X-Team=a%20b"));
  expect_failing(nginx.url("/token @bearer-token=not" + secret), "HTTP 401");
  expect_failing("http://ci:not" + secret + '@' + nginx.port.address() + "/login", "HTTP 401");
  expect_failing(nginx.url("/moved @bearer-token=" + secret), "redirects", "errors=3");
  EXPECT_THAT(box.read("access.log"), Not(HasSubstr("elsewhere")));
}

TEST_F(Backends, HttpsNeedsATrustedCertificate) {
  const Nginx nginx(box);
  const std::string url = "https://" + nginx.tls_port.address() + "/token @bearer-token=" + secret;
  expect_failing(url, "certificate");
  EXPECT_EQ(box.read("access.log"), "");
  environment.set("SSL_CERT_FILE", box.path("certificate.pem"));
  expect_working(url);
}

TEST_F(Backends, AServerThatRefusesUploadsIsStillRead) {
  const Nginx nginx(box);
  box.write("www/frozen/" + name(0), entry(0));
  upload(nginx.url("/frozen @layout=flat"), 30);
  EXPECT_TRUE(open(nginx.url("/frozen @layout=flat"))->get(key(0)));
  EXPECT_EQ(counted(), "errors=1 hits=1");

  open(nginx.url("/small"))->put(key(0), entry(0, 1 << 20));
  EXPECT_EQ(counted(), "errors=1");
  upload(nginx.url("/small"));
  EXPECT_EQ(counted(), "writes=1");
}

TEST_F(Backends, RedisHoldsEntries) {
  const Redis redis(box);
  expect_working(redis.url());
  EXPECT_EQ(redis.ask("exists ccache:nvcc-lite:" + name(1)), "1");
  redis.ask("acl setuser ci on '>p@ss' '~ccache:*' +get +set +select");
  expect_working("redis://ci:p%40ss@" + redis.port.address() + "/1");
  expect_working("redis+unix://" + secret + "@localhost" + box.path("redis.sock") + "?db=2");
  EXPECT_EQ(redis.ask("-n 1 dbsize") + redis.ask("-n 2 dbsize"), "33");
}

TEST_F(Backends, RedisKeysTakeAPrefixAndALifetime) {
  const Redis redis(box);
  expect_working(redis.url() + " @key-prefix=team/ @expiration=1000");
  EXPECT_NEAR(std::stoi(redis.ask("ttl team/nvcc-lite:" + name(1))), 950, 50);
}

TEST_F(Backends, RedisRefusalsAreNamed) {
  const Redis redis(box);
  expect_failing("redis://" + redis.port.address(), "NOAUTH");
  expect_failing("redis://not" + secret + '@' + redis.port.address(), "WRONGPASS");
  expect_failing(redis.url() + "/99", "refused SELECT", "errors=3");

  upload(redis.url());
  redis.ask("config set maxmemory 1");
  upload(redis.url(), 30);
  EXPECT_TRUE(open(redis.url())->get(key(0)));
  EXPECT_EQ(counted(), "errors=3 hits=1 writes=1");
}

TEST_F(Backends, ARestartBetweenRequestsIsNoError) {
  Redis redis(box);
  upload(redis.url());
  redis.program.stop();
  redis.start();
  EXPECT_FALSE(open(redis.url())->get(key(0)));
  EXPECT_EQ(counted(), "misses=1 writes=1");
}

TEST_F(Backends, UploadsWaitForASlowServerAndTheCallerDoesNot) {
  const Redis redis(box);
  const auto remote = open(redis.url() + " data-timeout=1m");
  redis.program.freeze();
  for (int number = 0; number < 100; ++number) {
    remote->put(key(number), entry(number, 10'000));
  }
  EXPECT_EQ(pool->pending(), 100U);
  redis.program.thaw();
  EXPECT_EQ(counted(), "writes=100");
  EXPECT_EQ(pool->pending(), 0U);
  for (int number = 0; number < 100; ++number) {
    EXPECT_TRUE(remote->get(key(number)) == entry(number, 10'000));
  }
  EXPECT_EQ(files_in(box.root() + "/tmp"), 0);
}

TEST_F(Backends, AnEntryPastTheLimitIsNotUploaded) {
  open(folder)->put(key(0), std::string(max_shared_entry_bytes + 1, 'x'));
  EXPECT_EQ(counted(), "errors=1");
  EXPECT_FALSE(box.exists("shared"));
}

TEST_F(Backends, ADeadServerCostsOneErrorAndTheNextIsUsed) {
  const Port dead;
  expect_failing("redis://" + secret + '@' + dead.address(), "Connection refused");
  expect_failing("http://ci:" + secret + '@' + dead.address() + "/?sig=" + secret, "connect");
  expect_failing("crsh:" + box.path("absent.sock"), "cannot connect");
  upload(folder);
  EXPECT_TRUE(open("http://" + dead.address() + ' ' + folder)->get(key(0)));
  EXPECT_EQ(counted(), "errors=1 hits=1 writes=1");
}

TEST_F(Backends, AHungServerCostsOneTimeOut) {
  const Redis redis(box);
  const Nginx nginx(box);
  redis.program.freeze();
  nginx.program.freeze();
  for (const std::string& url :
       {redis.url(), nginx.url("/c"), "https://" + nginx.tls_port.address()}) {
    expect_failing(url + brief, "raise data-timeout", one_timeout);
    upload(url + " request-timeout=150ms", 100);
    EXPECT_EQ(counted(), one_timeout);
  }
}

TEST_F(Backends, ALyingServerGivesNothing) {
  struct Lie {
    std::string scheme;
    std::string answer;
    std::string cause;
    std::string cost = "errors=1";
    std::string endless_tail{};
  };
  const std::string ok = "HTTP/1.1 200 OK\r\n";
  const std::string other = entry(77);
  const std::string size = std::to_string(other.size());
  const std::string flood(64 << 10, 'x');
  const std::vector<Lie> lies{
      {"http", ok + "\r\n<html>Please sign in</html>", "is not that entry", "errors=10 writes=10"},
      {"http", ok + "\r\n" + other, "is not that entry", "errors=10 writes=10"},
      {"http", ok + "\r\n", "is not that entry", "errors=11", flood},
      {"http", ok + "Content-Length: 999\r\n\r\nshort", "partial"},
      {"http", ok + "Content-Length: 999999999999\r\n\r\nx", "256 MiB"},
      {"http", "HTTP/1.1 404 No\r\n\r\n", "does not end", "errors=1", flood},
      {"http", "HTTP/1.1 503 " + secret + "\r\n\r\n", "HTTP 503", "errors=3"},
      {"redis", '$' + size + "\r\n" + other + "\r\n", "is not that entry", "errors=11"},
      {"redis", "$999\r\nshort", "closed"},
      {"redis", "$999999999999\r\n", "256 MiB"},
      {"redis", "*2000000000\r\n", "as Redis does"},
      {"redis", ok, "as Redis does"},
      {"redis", "+", "endless line", "errors=1", flood},
      {"redis", "-MOVED 3999 127.0.0.1:1\r\n", "shards=", "errors=3"},
      {"redis", "-ERR " + secret + "\r\n", "refused GET", "errors=3"}};
  for (const Lie& lie : lies) {
    SCOPED_TRACE(lie.answer);
    const FakeServer server([&](const FakeServer::Send& send) {
      send(lie.answer);
      while (!lie.endless_tail.empty() && send(lie.endless_tail)) {
      }
    });
    expect_failing(lie.scheme + "://" + server.port.address(), lie.cause, lie.cost);
    pool = std::make_unique<RemotePool>(counters); // The next server may get the same port.
  }
}

TEST_F(Backends, EachByteRestartsTheDataTimeOutButNotTheRequests) {
  const std::string value = entry(0, 0);
  const FakeServer server([&](const FakeServer::Send& send) {
    for (const char byte : '$' + std::to_string(value.size()) + "\r\n" + value + "\r\n") {
      std::this_thread::sleep_for(send({&byte, 1}) ? 20ms : 0ms);
    }
  });
  const std::string url = "redis://" + server.port.address();
  EXPECT_TRUE(open(url + " data-timeout=500ms")->get(key(0)) == value);
  EXPECT_EQ(counted(), "hits=1");
  expect_failing(url + " request-timeout=150ms", "raise request-timeout", one_timeout);
}

TEST_F(Backends, ConnectingHasATimeOutOfItsOwn) {
  const Port full;
  listen(full.fd(), 0);
  const Stream only = Stream::to_host("127.0.0.1", full.number(), Deadline({}, Direction::read));
  for (const std::string scheme : {"http://", "redis://"}) {
    expect_failing(scheme + full.address() + " @connect-timeout=50", "connect-timeout",
                   one_timeout);
  }
}

TEST_F(Backends, AForbiddenKeyIsAMiss) {
  const Nginx nginx(box);
  expect_working(nginx.url("/unlisted"));
  EXPECT_TRUE(eventually([&] { return contains(box.read("access.log"), "\" 403 "); }));
  EXPECT_TRUE(pool->probe(settings(nginx.url("/unlisted")), environment).at(0).forbids);
}

TEST_F(Backends, RetryAfterPausesLookupsAndPutsOffAnUpload) {
  std::atomic<int> requests = 0;
  const FakeServer server([&](const FakeServer::Send& send) {
    send(++requests % 2 == 1 ? "HTTP/1.1 429 Busy\r\nRetry-After: 1\r\n\r\n"
                             : "HTTP/1.1 204 Done\r\nConnection: close\r\n\r\n");
  });
  const auto remote = open("http://" + server.port.address());
  const auto start = Deadline::Clock::now();
  ASSERT_TRUE(eventually([&] { return !remote->get(key(0)) && requests == 2; }));
  EXPECT_GE(Deadline::Clock::now() - start, 1s);
  EXPECT_LT(Deadline::Clock::now() - start, 29s);
  remote->put(key(0), entry(0));
  EXPECT_EQ(counted(), "errors=1 misses=1 writes=1");
  EXPECT_GE(Deadline::Clock::now() - start, 2s);
}

TEST_F(Backends, ASlowAndEmptyServerGetsUploadsButNoMoreLookups) {
  const FakeServer server([](const FakeServer::Send& send) {
    std::this_thread::sleep_for(400ms);
    send("HTTP/1.1 204 Nothing\r\nConnection: close\r\n\r\n");
  });
  const std::string url = "http://" + server.port.address();
  for (int number = 0; number < 50; ++number) {
    EXPECT_FALSE(open(url)->get(key(number)));
  }
  upload(url);
  EXPECT_THAT(counted(), ::testing::MatchesRegex("misses=[1-8] writes=1"));
}

class StorageHelper : public Backends {
protected:
  StorageHelper() {
    environment = box.environment;
    environment.set("PATH", std::string(folder_of(STORAGE_HELPER)));
  }

  const std::string url = "test://ci:" + secret + "@bucket" + box.path("store");
};

TEST_F(StorageHelper, IsStartedWithItsParametersAndStopped) {
  expect_working(url + " idle-timeout=2m @Region=far%20away @fast");
  const std::string log = box.read("store.log");
  for (const std::string& line :
       Words{"URL=" + url, "IDLE_TIMEOUT=120", "NUM_ATTR=2", "ATTR_KEY_0=Region",
             "ATTR_VALUE_0=far away", "ATTR_KEY_1=fast", "ATTR_VALUE_1=true"}) {
    EXPECT_THAT(log, HasSubstr("CRSH_" + line + '\n'));
  }
  EXPECT_TRUE(box.exists("store/" + name(1)));
  EXPECT_EQ(box.processes().size(), 1U);
  pool.reset();
  EXPECT_TRUE(box.processes().empty());
  EXPECT_EQ(box.must("find .. -type s").out, "");
}

TEST_F(StorageHelper, IsStartedAgainAfterItHasEnded) {
  upload(url);
  ASSERT_EQ(box.processes().size(), 1U);
  kill(box.processes()[0], SIGKILL);
  ASSERT_TRUE(eventually([&] { return box.processes().empty(); }));
  EXPECT_TRUE(open(url)->get(key(0)));
  EXPECT_EQ(counted(), "hits=1 writes=1");
}

TEST_F(StorageHelper, CanBeNamedOrRunningAlready) {
  expect_working("other://" + box.path("named") + " helper=" STORAGE_HELPER);
  Program helper;
  helper.start(box, "env CRSH_IPC_ENDPOINT=$PWD/h.sock CRSH_URL=" + url + " " STORAGE_HELPER,
               "grep -q '00010000.* " + box.path("h.sock") + "$' /proc/net/unix");
  expect_working("crsh:" + box.path("h.sock"));
}

TEST_F(StorageHelper, IsPreferredToTheBuiltInBackEnd) {
  const Nginx nginx(box);
  const std::string web = nginx.url(box.path("store"));
  environment.set("PATH", box.path("path"));
  int count = 0;
  for (const std::string place : {"path", "bin", "libexec"}) {
    box.write(place + "/ccache-storage-http", "#!/bin/sh\necho " + place + " >>" +
                                                  box.path("started") +
                                                  "\nexec " STORAGE_HELPER "\n");
    box.must("chmod +x " + place + "/*");
    upload(web + " @use-netrc @try=" + std::to_string(++count));
  }
  EXPECT_EQ(box.read("started"), "path\nbin\nlibexec\n");
  EXPECT_THAT(box.read("store.log"), HasSubstr("CRSH_ATTR_KEY_0=use-netrc\n"));
  EXPECT_EQ(box.read("access.log"), "");

  upload(web + " helper=_builtin_");
  upload(web + " helper=absent");
  EXPECT_EQ(counted(), "writes=5");
  EXPECT_TRUE(eventually([&] { return box.run("grep -c PUT access.log").out == "2\n"; }));
}

TEST_F(StorageHelper, MayDeclineToStore) {
  upload(url + " @fault=decline", 10);
  EXPECT_EQ(counted(), "");
  EXPECT_EQ(box.must("ls store").out, "");
  EXPECT_EQ(box.processes().size(), 1U);
}

TEST_F(StorageHelper, FaultsAreCountedAndNamed) {
  expect_failing("absent://" + secret + "@bucket", "ccache-storage-absent is not installed");
  expect_failing(url + " @fault=start", "ended with status 5");
  expect_failing(url + " @fault=version", "protocol version 1");
  expect_failing(url + " @fault=capability", "get and put");
  expect_failing(url + " @fault=nonsense", "not in the protocol");
  expect_failing(url + " @fault=huge", "256 MiB");
  expect_failing(url + " @fault=error", "the helper says: no entry to test:", "errors=3");
  expect_failing(url + " @fault=silence" + brief, "silent", one_timeout);
}

// The tests above rest on this helper's reading of the protocol, so ccache has to agree with it.
TEST_F(StorageHelper, AlsoServesTheRealCcache) {
  box.write("unit.c", "int f(void) { return 1; }\n");
  box.environment.set("XDG_RUNTIME_DIR", box.root());
  box.environment.set("CCACHE_REMOTE_STORAGE", url + " helper=" STORAGE_HELPER);
  const Ran second = box.must("CCACHE_DIR=$PWD/a ccache gcc -c unit.c; export CCACHE_DIR=$PWD/b; "
                              "ccache gcc -c unit.c; ccache --print-stats");
  EXPECT_THAT(second.out, HasSubstr("remote_storage_hit\t1\n"));
}

} // namespace
} // namespace nvcc_lite::testing
