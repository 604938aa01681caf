// sccache's settings for S3, Redis and WebDAV, against real servers.
#include "tests/remote/servers.h"
#include "tests/sccache/either.h"

namespace nvcc_lite::testing {
namespace {

class SccacheServers : public EitherSccache {
protected:
  // Two runners in turn, each with nothing but the server.
  void expect_shared(const std::string& variables, const std::string& kind) {
    for (const int expected : {0, 1}) {
      const Ran ran = must("set -e; export SCCACHE_DIR=$(mktemp -d) " + variables +
                           "\nsccache --start-server; sccache gcc -c a.c; sccache --stop-server");
      EXPECT_THAT(ran.out, ::testing::ContainsRegex("\nCache hits +" + std::to_string(expected) +
                                                    "\n.*Cache location +" + kind))
          << variables;
      EXPECT_TRUE(GetParam() == "real" || !contains(ran.out + ran.err, secret));
    }
  }

  Sandbox host;
};

INSTANTIATE_TEST_SUITE_P(, SccacheServers, ::testing::Values("lite", "real"),
                         [](const auto& test) { return test.param; });

TEST_P(SccacheServers, S3) {
  if (run("command -v minio").status != 0) {
    GTEST_SKIP() << "minio is not on PATH";
  }
  const Minio minio(host);
  environment.set("AWS_ACCESS_KEY_ID", "root");
  environment.set("AWS_SECRET_ACCESS_KEY", secret);
  expect_shared(
      "SCCACHE_BUCKET=bucket SCCACHE_REGION=moon-1 SCCACHE_S3_KEY_PREFIX=one/ SCCACHE_ENDPOINT=" +
          minio.port.address(),
      "s3, name: bucket, prefix: /one/");
  write("conf", "[cache.s3]\nbucket = 'bucket'\nregion = 'moon-1'\nkey_prefix = "
                "'two'\nno_credentials = false\nendpoint = '" +
                    minio.endpoint() + "'\n");
  expect_shared("SCCACHE_CONF=$PWD/conf", "s3");
  EXPECT_EQ(host.must("ls minio/bucket").out, "one\ntwo\n");
}

TEST_P(SccacheServers, Redis) {
  const Redis redis(host);
  expect_shared("SCCACHE_REDIS_DB=1 SCCACHE_REDIS_KEY_PREFIX=/team SCCACHE_REDIS_EXPIRATION=900 "
                "SCCACHE_REDIS_ENDPOINT=tcp://" +
                    redis.port.address() + " SCCACHE_REDIS_PASSWORD=" + secret,
                "redis");
  const std::string key = redis.ask("-n 1 randomkey");
  EXPECT_THAT(key, ::testing::StartsWith("team/"));
  EXPECT_GT(std::stoi(redis.ask("-n 1 ttl " + key)), 0);
  expect_shared("SCCACHE_REDIS=redis://:" + secret + '@' + redis.port.address(), "redis");
  EXPECT_GT(redis.keys(), 0);
}

// The real one needs PROPFIND, which this nginx lacks.
TEST_F(Sccache, WebDavGetsALoginOrAToken) {
  const Sandbox host;
  const Nginx nginx(host);
  write("conf", "[cache.webdav]\nkey_prefix = '/a b'\ntoken = '" + secret + "'\nendpoint = '" +
                    nginx.url("/token/'\n"));
  environment.set("SCCACHE_CONF", path("conf"));
  for (const std::string& variables :
       Words{"", "SCCACHE_WEBDAV_USERNAME=ci SCCACHE_WEBDAV_PASSWORD=" + secret +
                     " SCCACHE_WEBDAV_ENDPOINT=" + nginx.url("/login")}) {
    environment.set("WORD", secret);
    must("export " + variables + R"( SCCACHE_DIR
      for runner in 1 2; do
        SCCACHE_DIR=$(mktemp -d)
        sccache --start-server; sccache gcc -c a.c; grep -rh $WORD ../nvcc-lite-* -a; sccache --stop-server
      done >shown)");
    EXPECT_THAT(read("shown"), ::testing::ContainsRegex("Cache hits +0\n.*Cache hits +1\n"));
    EXPECT_THAT(read("shown"), Not(HasSubstr(secret)));
  }
  EXPECT_TRUE(host.exists("www/token/a b") && host.exists("www/login"));
}

TEST_F(Sccache, EachSpellingOfAServerIsTranslated) {
  for (const auto& [variables, storage] : std::map<std::string, std::string>{
           {"SCCACHE_REDIS=redis://h:1/?db=2 SCCACHE_REDIS_RW_MODE=READ_ONLY",
            "redis://h:1/2 helper=_builtin_ read-only"},
           {"SCCACHE_REDIS_ENDPOINT=h:1", "redis://h:1 helper=_builtin_"},
           {"SCCACHE_REDIS_ENDPOINT=unix:///r SCCACHE_REDIS_DB=3",
            "redis+unix://localhost/r?db=3 helper=_builtin_"},
           {"SCCACHE_BUCKET=b SCCACHE_ENDPOINT=h SCCACHE_S3_USE_SSL=true "
            "SCCACHE_S3_NO_CREDENTIALS=1 SCCACHE_REDIS=redis://h",
            "s3://b helper=_builtin_ @endpoint=https://h @anonymous"},
           {"SCCACHE_MULTILEVEL_CHAIN=disk,redis,s3 SCCACHE_BUCKET=b SCCACHE_REDIS=redis://h",
            "redis://h helper=_builtin_ s3://b helper=_builtin_"}}) {
    EXPECT_EQ(must(variables + " nvcc-lite config get remote_storage").out, storage + '\n');
  }
}

} // namespace
} // namespace nvcc_lite::testing
