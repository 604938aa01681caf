// Where a tool is parked, given the texts before. No process runs.
#include "compilers/shared/layouts.h"
#include "engine/parking/starts.h"

#include <gtest/gtest.h>

namespace nvcc_lite {
namespace {

// Each word is a file with half a megabyte of text. A digit after its letter is its version.
// A capital stands for a tenth as much. The last is the source.
SeamedText text_of(std::string_view files) {
  const Words words = split(files);
  std::string text;
  for (const std::string& file : words) {
    const bool is_source = &file == &words.back();
    text += "# 1 \"" + file.substr(0, 1) + (is_source ? "\"\n" : "\" 1\n");
    const std::size_t size = std::isupper(file[0]) != 0 ? 50'000 : 500'000;
    text += file + std::string(size, ';') + "\nlast;\n" + (is_source ? "" : "# 1 \"u\" 2\n");
  }
  return SeamedText::of({}, text, find_seams(text));
}

class Starts : public ::testing::Test {
protected:
  // The files before which copies are parked. "*" marks one that is for other units too.
  std::string stops_for(std::string_view unit, std::string_view files, std::size_t resumed_at = 0) {
    const SeamedText text = text_of(files);
    likeness = seen.compare(text, Digest::of(unit));
    Words stops;
    for (const WantedStop& stop : choose_stops(text, likeness, landmarks, resumed_at)) {
      stops.push_back(text.pieces[stop.piece].next_file + (stop.is_for_others ? "*" : ""));
    }
    landmarks = updated(landmarks, text, likeness);
    return join(stops, " ");
  }

  SeenStarts seen;
  Landmarks landmarks;
  Likeness likeness;
};

TEST_F(Starts, ACopyIsParkedOnlyWhereAnotherTextHasBeenTheSame) {
  EXPECT_EQ(stops_for("x", "s c x"), "");
  EXPECT_EQ(stops_for("y", "s c h y"), "h*");
  EXPECT_EQ(stops_for("z", "s c z", text_of("s c z").pieces[1].end), "");
  EXPECT_EQ(stops_for("y", "s c h y2", text_of("s c z").pieces[1].end), "y");
  EXPECT_EQ(stops_for("w", "w s c"), "");
}

TEST_F(Starts, AUnitParksBeforeAHeaderOfItsOwnOnlyWhenThatIsEditedAgain) {
  stops_for("x", "s c h x");
  EXPECT_EQ(stops_for("x", "s c h2 x"), "");
  EXPECT_EQ(stops_for("x", "s c2 h2 x"), "");
  EXPECT_EQ(stops_for("x", "s c3 h2 x"), "c");
}

TEST_F(Starts, ALandmarkServesAFreshDaemonOnlyIfTheTextBeforeItHasChanged) {
  stops_for("x", "s c x");
  stops_for("y", "s c y");
  seen = {};
  EXPECT_EQ(stops_for("x", "s c x2"), "");
  seen = {};
  EXPECT_EQ(stops_for("x", "s c2 x"), "x*");
}

TEST_F(Starts, AShortHeaderIsWorthACopyOnlyForOtherUnitsAndAfterAnotherCopy) {
  stops_for("v", "S v");
  EXPECT_EQ(stops_for("w", "S w"), "");
  stops_for("x", "s C x");
  EXPECT_EQ(stops_for("y", "s C y"), "y*");
  EXPECT_EQ(stops_for("x", "s C2 x"), "C* x*");
  EXPECT_EQ(stops_for("x", "s C3 x", text_of("s C x").pieces[0].end), "x*");
  const std::size_t after_shared = text_of("s C z").pieces[1].end;
  stops_for("z", "s C H z", after_shared);
  EXPECT_EQ(stops_for("z", "s C H z2", after_shared), "");
}

TEST_F(Starts, OnlyTheFirstTextOfALongUnitParksOnAGuess) {
  const auto guess_for = [&](std::string_view unit, std::string_view files, std::size_t from = 0) {
    const SeamedText text = text_of(files);
    const auto stop = guess_stop(text, seen.compare(text, Digest::of(unit)), from);
    return stop ? text.pieces[stop->piece].next_file : "";
  };
  EXPECT_EQ(guess_for("w", "w"), "");
  EXPECT_EQ(guess_for("v", "a b c v"), "");
  EXPECT_EQ(guess_for("x", "a b c d e f g h i x"), "x");
  EXPECT_EQ(guess_for("x", "a b2 c d e f g h i x"), "");
  EXPECT_EQ(guess_for("y", "a b c d e f g h i y", 2'000'000), "");
}

TEST_F(Starts, SharedHeadersAfterAnIncludeOfItsOwnAreCounted) {
  stops_for("x", "s c d x");
  stops_for("y", "s o c d y");
  EXPECT_EQ(likeness.as_other, 0U);
  EXPECT_NEAR(likeness.bytes_shared_later, 1'000'000, 100);
}

} // namespace
} // namespace nvcc_lite
