// Where settings come from, how their files are read, and `nvcc-lite config`.
#include "common/settings/config.h"
#include "common/util/files.h"
#include "tests/support/sandbox.h"

namespace nvcc_lite::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::StartsWith;
using ::testing::ThrowsMessage;

class Configuration : public ::testing::Test {
protected:
  Config load(const std::string& folder = "", Config inherited = {}) const {
    return load_config(box.environment, box.path(folder), std::move(inherited));
  }

  // The message with which a user's file of this text is refused.
  std::string refusal_of(std::string_view text) const {
    box.write(user_file, text);
    return join(salvage_config(box.environment, box.work()).errors, "\n");
  }

  Sandbox box;
  std::string home = box.environment.get("HOME");
  std::string user_file = home + "/.config/nvcc-lite/nvcc-lite.conf";
};

TEST_F(Configuration, EachSourceOverridesTheOneBelowIt) {
  Config inherited;
  EXPECT_EQ(load().settings.archs.text(), "all");
  inherited.apply({"archs", "75", "another tool"});
  EXPECT_EQ(load("", inherited).settings.archs.text(), "75");
  box.write(user_file, "archs = 80\njobs = 3\n");
  EXPECT_EQ(load("", inherited).settings.archs.text(), "80");
  box.write(".nvcc-lite.conf", "\narchs = 86\n");
  EXPECT_EQ(load("build/deep", inherited).settings.archs.text(), "86");
  box.environment.set("NVCC_LITE_ARCHS", "");
  EXPECT_EQ(load().settings.archs.text(), "86");
  box.environment.set("NVCC_LITE_ARCHS", "90");
  EXPECT_EQ(load("", inherited).settings.archs.text(), "90");
  EXPECT_EQ(load().settings.jobs, 3U);
}

TEST_F(Configuration, OnlyTheNearestProjectFileCounts) {
  box.write(".nvcc-lite.conf", "archs = 80\nhost_route = off\n");
  box.write("library/.nvcc-lite.conf", "archs = 86\n");
  EXPECT_EQ(load("library/build").settings.archs.text(), "86");
  EXPECT_TRUE(load("library/build").settings.host_route);
}

TEST_F(Configuration, AProjectFileChoosesOnlyHowToCompile) {
  std::string text = "archs = 86\nhost_route = no\ncutoffs = no\n"
                     "shortcuts_off = all\nalways_fingerprint = yes\nalways_park = yes\nverify = "
                     "5%\ndisable = yes\n";
  const auto allowed = static_cast<std::size_t>(std::ranges::count(text, '\n'));
  for (const SettingRow& row : setting_rows().subspan(allowed)) {
    text.append(row.key).append(" = /chosen/by/the/checkout\n");
  }
  box.environment.unset("NVCC_LITE_DIR");
  box.environment.unset("NVCC_LITE_RUNTIME_DIR");

  box.write(".nvcc-lite.conf", text);
  const Config config = load();
  EXPECT_EQ(config.origins.size(), allowed);
  EXPECT_EQ(config.notices.size(), setting_rows().size() - allowed);
  EXPECT_EQ(config.settings.cache_dir, home + "/.cache/nvcc-lite");
  EXPECT_THAT(join(config.notices, "\n"),
              HasSubstr("may not set cache_dir; it is ignored (set NVCC_LITE_DIR instead)"));
}

TEST_F(Configuration, FoldersFollowTheXdgVariables) {
  box.environment.unset("NVCC_LITE_DIR");
  box.environment.set("XDG_CACHE_HOME", "/caches");
  box.environment.set("XDG_CONFIG_HOME", "/configs");
  EXPECT_EQ(load().settings.cache_dir, "/caches/nvcc-lite");
  EXPECT_EQ(user_config_path(box.environment), "/configs/nvcc-lite/nvcc-lite.conf");
  box.environment.set("NVCC_LITE_CONFIG", "~/other.conf");
  EXPECT_EQ(user_config_path(box.environment), home + "/other.conf");
}

TEST_F(Configuration, APathMayStartAtHomeButInAFileIsNeverRelative) {
  box.environment.set("NVCC_LITE_DIR", "~/cache/");
  box.write(user_file, "base_dir = ~\nnamespace = ~/text\n");
  EXPECT_EQ(load().settings.cache_dir, home + "/cache");
  EXPECT_EQ(load().settings.base_dir, home);
  EXPECT_EQ(load().settings.key_namespace, "~/text");
  EXPECT_THAT(refusal_of("cache_dir = $HOME/cache"),
              HasSubstr(":1: cache_dir: \"$HOME/cache\" is not a full path"));
}

TEST_F(Configuration, BaseDirTurnsHashDirOffUnlessThatIsSet) {
  box.environment.set("NVCC_LITE_BASE_DIR", "/src");
  EXPECT_FALSE(load().settings.hash_dir);
  box.write(user_file, "hash_dir = true");
  EXPECT_TRUE(load().settings.hash_dir);
}

TEST_F(Configuration, AFileAsPeopleSaveItReadsLikeACleanOne) {
  box.write(user_file, "archs = 80,86\nmax_size = 2G\nhost_route = false\n");
  const Config clean = load();
  for (const char* text : {
           "archs = 80,86\r\nmax_size = 2G\r\nhost_route = false\r\n",
           "archs = 80,86\rmax_size = 2G\rhost_route = false",
           "\uFEFFarchs=80,86\nmax_size=2G\nhost_route=0",
           "\n\t ARCHS\t=  SM_80; 8.6 \n\nMax-Size = 2 gb\n  Host_Route = OFF\t\n",
           "# GPUs\narchs = 80 86 # ours\n; size\nmax_size = \"2G\" # all\nhost_route = 'no'\n",
           "archs\xC2\xA0=\xC2\xA0 80,86\xC2\xA0\nmax_size = 1G\nmax_size = 2G\nhost_route = no",
       }) {
    box.write(user_file, text);
    const Config config = load();
    EXPECT_THAT(config.notices, ElementsAre()) << text;
    for (const SettingRow& row : setting_rows()) {
      EXPECT_EQ(row.show(config.settings), row.show(clean.settings)) << text;
    }
  }
}

TEST_F(Configuration, ABadValueIsRefusedWithItsPlaceAndAnExample) {
  for (const auto& [line, message] : std::map<std::string, std::string>{
           {"archs = 8x", "archs: \"8x\" is not an architecture (try 86"},
           {"host_route = maybe", "host_route: \"maybe\" is not a switch (try true or false)"},
           {"verify = 5", "verify: \"5\" is not a share (try 0.05, 5%"},
           {"verify = nan", "verify: \"nan\" is not a share"},
           {"max_size = 1,5G", "max_size: \"1,5G\" is not a size (try 500M"},
           {"jobs = -1", "jobs: \"-1\" is not a whole number from 0 to 4096"},
           {"jobs =", "jobs: \"\" is not a whole number"},
           {"umask = 9", "umask: \"9\" is not an octal umask"},
           {"[section]", "expected \"key = value\""},
           {"archs: 86", "expected \"key = value\""}}) {
    EXPECT_THAT(refusal_of("# first line\n" + line), StartsWith(user_file + ":2: " + message));
  }
}

TEST_F(Configuration, AFileThatIsNotSmallTextIsRefused) {
  EXPECT_THAT(refusal_of({"\xFF\xFEj\0o\0", 6}), HasSubstr("save it as UTF-8"));
  EXPECT_EQ(refusal_of(std::string(max_config_bytes, '#')), "");
  EXPECT_EQ(refusal_of(std::string(max_config_bytes + 1, '#')), user_file + ": File too large");
  box.environment.set("NVCC_LITE_CONFIG", home);
  EXPECT_THAT([&] { load(); }, ThrowsMessage<ConfigError>(home + ": Is a directory"));
}

TEST_F(Configuration, ABadValueStopsACompileInOneLine) {
  box.write("a.c", "int a;\n");
  const Ran ran = box.run("NVCC_LITE_ARCHS=86,8x nvcc-lite gcc -c a.c");
  EXPECT_EQ(ran.status, 1);
  EXPECT_EQ(ran.err, "nvcc-lite: NVCC_LITE_ARCHS: \"8x\" is not an architecture "
                     "(try 86, 8.6, sm_90a, oldest, auto or all)\n");
  EXPECT_FALSE(box.exists("a.o"));
}

TEST_F(Configuration, AMistypedLauncherSettingIsNamed) {
  box.write("a.c", "int a;\n");
  EXPECT_THAT(box.must("nvcc-lite arch=86 gcc -c a.c && nvcc-lite stats").out,
              HasSubstr("\"arch\" is not a setting"));
}

TEST_F(Configuration, ARelativePathIsSavedAsAFullOne) {
  box.must("mkdir scratch && nvcc-lite -o temp_dir=scratch");
  EXPECT_EQ(load().settings.temp_dir, box.path("scratch"));
}

TEST_F(Configuration, AHomeThatCannotBeEnteredHoldsNoFile) {
  box.must("ln -s loop loop");
  box.environment.set("HOME", box.path("loop"));
  EXPECT_NO_THROW(load());
  EXPECT_EQ(box.must("env -u XDG_CONFIG_HOME nvcc-lite stats --json").err, "");
}

TEST_F(Configuration, AStrangersFileInASharedFolderIsPassedOver) {
  box.write(project_file_name, "archs = 75\n");
  if (box.run("chown 12345 " + std::string(project_file_name)).status != 0) {
    GTEST_SKIP() << "only root can give a file away";
  }
  EXPECT_EQ(load().settings.archs.text(), "75");
  box.must("chmod 1777 .");
  EXPECT_EQ(load().settings.archs.text(), "all");
}

TEST_F(Configuration, ABadSettingOfTheCacheStopsNoCompile) {
  box.write("a.c", "int a;\n");
  for (const std::string setting : {"NVCC_LITE_MAX_SIZE=lots", "NVCC_LITE_READ_ONLY=maybe",
                                    "CCACHE_MAXSIZE=lots", "CCACHE_HASHDIR=false"}) {
    EXPECT_THAT(
        box.must(setting + " nvcc-lite gcc -c a.c && rm a.o").err,
        ContainsRegex(setting.substr(0, setting.find('=')) + ": .*; compiling without the cache"));
  }
  EXPECT_FALSE(box.exists(box.cache().root));
  EXPECT_THAT(box.run("nvcc-lite config set remote_storage file:x").err,
              HasSubstr("nothing is saved"));
}

TEST_F(Configuration, ConfigShowsEachValueAndItsOrigin) {
  box.write(user_file, "max_size = 2GiB\narhcs = 80\n");
  box.write(".nvcc-lite.conf", "\nverify = 0.05\n");
  const Ran ran = box.must("NVCC_LITE_JOBS=3 NVCC_LITE_ARCH=86 nvcc-lite config");
  EXPECT_THAT(ran.out, AllOf(ContainsRegex("max_size +2.1 GB +\\(" + user_file + ":1\\)"),
                             ContainsRegex("verify +5% +\\(" + box.work() + "/.nvcc-lite.conf:2"),
                             ContainsRegex("jobs +3 +\\(NVCC_LITE_JOBS\\)"),
                             ContainsRegex("archs +all +\\(default\\)"),
                             ContainsRegex("NVCC_LITE_ARCH +ignored")));
  EXPECT_THAT(ran.err, HasSubstr(user_file + ":2: \"arhcs\" is not a setting"));
}

TEST_F(Configuration, ConfigListsEveryBadValueAndStillShowsTheRest) {
  box.write(user_file, "jobs = many\narchs = 86\n");
  const Ran ran = box.run("NVCC_LITE_VERIFY=2 nvcc-lite config");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.out, ContainsRegex("archs +86"));
  EXPECT_THAT(ran.err, AllOf(HasSubstr(":1: jobs: \"many\""), HasSubstr("NVCC_LITE_VERIFY: ")));
}

TEST_F(Configuration, SetChangesOneLineEvenABadOneAndKeepsTheRest) {
  box.write("real.conf", "# mine\nJOBS = many\narchs = 86\njobs = 2\n");
  box.must("mkdir -p ~/.config/nvcc-lite; ln -s $PWD/real.conf " + user_file);
  box.must("nvcc-lite config set jobs 4 && nvcc-lite config set base_dir src &&"
           "nvcc-lite config set namespace 'a # b' && nvcc-lite config set compression_level -3");
  EXPECT_EQ(box.read("real.conf"), "# mine\njobs = 4\narchs = 86\nbase_dir = " + box.work() +
                                       "/src\nnamespace = \"a # b\"\ncompression_level = -3\n");
  EXPECT_EQ(box.must("nvcc-lite config get namespace").out, "a # b\n");
}

TEST_F(Configuration, SetWritesNothingBadAndSaysWhenItIsOverridden) {
  EXPECT_THAT(box.run("nvcc-lite config set archs 8x").err, HasSubstr("is not an architecture"));
  EXPECT_THAT(box.run("nvcc-lite config set arch 86").err, HasSubstr("is not a setting"));
  EXPECT_THAT(box.run("nvcc-lite config set namespace $'a\\njobs = 1'").err,
              HasSubstr("cannot be written on one line"));
  EXPECT_FALSE(box.exists(user_file));
  EXPECT_THAT(box.must("NVCC_LITE_ARCHS=90 nvcc-lite config set archs 86").err,
              HasSubstr("NVCC_LITE_ARCHS overrides it"));
}

TEST_F(Configuration, NoWayOfSavingReplacesWhatIsNotARegularFile) {
  // Making a device takes a right that not every user has.
  box.must("mkfifo pipe && mkdir folder && ln -s loop loop; mknod device c 1 3; "
           "for name in *; do ln -s $name to-$name; done");
  const std::string list = "stat -c '%n %F %i' *";
  const std::string before = box.must(list).out;
  for (const std::string& name : split(box.must("ls").out)) {
    for (const std::string command :
         {"NVCC_LITE_CONFIG=$f nvcc-lite config set jobs 2",
          "NVCC_LITE_CONFIG=$f nvcc-lite -o jobs=2",
          "CCACHE_CONFIGPATH=$f nvcc-lite --set-config max_size=1G",
          "nvcc-lite --config-path $f -M 1G", "nvcc-lite --config-path $f -F 9"}) {
      const Ran ran = box.run("f=" + box.path(name) + "; " + command);
      EXPECT_EQ(ran.status, 1) << command;
      EXPECT_THAT(ran.err, AllOf(HasSubstr(box.path(name)), HasSubstr("no setting is saved")));
    }
  }
  EXPECT_EQ(box.must(list).out, before);
}

TEST_F(Configuration, SavingThroughALinkMakesTheFileThatItNames) {
  box.must("ln -s later/real.conf link && NVCC_LITE_CONFIG=link nvcc-lite config set jobs 2 && "
           "test -L link");
  EXPECT_EQ(box.read("later/real.conf"), "jobs = 2\n");
}

TEST_F(Configuration, NoCommandShowsACredential) {
  const std::string value =
      "'redis://me:s3cret@127.0.0.1:1 http://127.0.0.1:1 @bearer-token=s3cret'";
  box.must("nvcc-lite config set remote_storage " + value);
  EXPECT_EQ(box.must("stat -c %a " + user_file).out, "600\n");
  const Ran ran =
      box.run("nvcc-lite config; nvcc-lite config --json; nvcc-lite stats --json;"
              "nvcc-lite config get remote_storage; nvcc-lite config get remote_storage=" +
              value + "; nvcc-lite config set remote_storage " + value + "' layout=x'");
  EXPECT_THAT(ran.out, HasSubstr("@127.0.0.1:1"));
  EXPECT_THAT(ran.out + ran.err, Not(HasSubstr("s3cret")));
}

TEST(Manual, HasARowForEverySetting) {
  const std::string page = read_file(NVCC_LITE_SOURCE_DIR "/docs/settings.md").value_or("");
  for (const SettingRow& row : setting_rows()) {
    EXPECT_THAT(page,
                HasSubstr("| `" + std::string(row.key) + "` | `" + std::string(row.variable)));
  }
}

} // namespace
} // namespace nvcc_lite::testing
