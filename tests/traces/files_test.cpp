#include <filesystem>

#include "tests/traces/ideal_machine.hpp"
#include "tests/traces/support.hpp"
#include "traces/writer.hpp"

namespace subutai::traces {
namespace {

std::string hash_of_bytes(std::string_view bytes) { return content_hash(parse_trace(bytes, "t")); }

std::string refusal_of_bytes(std::string_view bytes) {
  return input_error_of([&] { parse_trace(bytes, "t"); });
}

std::string packed(std::string_view text, const std::string& extension) {
  const test::Scratch scratch;
  io::CompressedOutput out(scratch / ("t" + extension));
  out.write(text);
  out.commit();
  return test::read_file(scratch / ("t" + extension));
}

TEST(Files, AsPeopleSaveThemReadLikeTheCleanOne) {
  const std::string clean = content_hash(parse_body("thread 0\nlock m rank 10\n"));
  for (const char* text : {
           "\xef\xbb\xbfsubutai-trace 1\r\nthread 0\r\nlock m rank 10\r\n",
           "subutai-trace 1\rthread 0\rlock m rank 10\r",
           "subutai-trace 1\rthread 0\rlock m rank 10\n",
           "subutai-trace 1\nthread 0 # pasted from elsewhere\rlock m rank 10\n",
           "\n# note\n SUBUTAI-TRACE\t1 \nThread  0# note\n\n\tLOCK m RANK 0XA",
           "subutai-trace 1\n# caf\xe9\nthread 00\nlock m rank 010\n",
       }) {
    EXPECT_EQ(hash_of_bytes(text), clean) << text;
  }
}

TEST(Files, CrlfIsOneLineEndWhereverAPieceOfTheFileEnds) {
  for (const std::string shift : {"", " "}) {
    std::string text = shift + "subutai-trace 1";
    for (int line = 0; line < 40'000; ++line) text += "\r\n";
    EXPECT_THAT(refusal_of_bytes(text + "?"), StartsWith("t:40001:"));
  }
}

TEST(Files, ALongTextIsMeasuredBeforeItIsParsed) {
  const std::string mebi_lines = packed(std::string(1 << 20, '\n'), ".zst");
  const auto refusal_with = [&](int pieces) {
    std::string archive = packed("subutai-trace 1\n", ".zst");
    for (int piece = 0; piece < pieces; ++piece)
      archive += piece == 5 ? packed("?\n", ".zst") : mebi_lines;
    const test::Scratch scratch;
    return input_error_of([&] { read_trace(scratch.write("t", archive)); });
  };
  EXPECT_THAT(refusal_with(7), HasSubstr("unknown keyword '?'"));
  EXPECT_THAT(refusal_with(1025), HasSubstr("more than 1073741824 lines"));
}

TEST(Files, Utf16IsReadInEitherByteOrderWithOrWithoutAMark) {
  std::u16string text = u"subutai-trace 1\r\nthread 0\r\n";
  std::string body = "thread 0\n";
  for (int line = 0; line < 5000; ++line) {  // Some pair of surrogates straddles a buffer's end.
    text += u"add \u00e7\U0001F512 1\r\n";
    body += "add \u00e7\U0001F512 1\n";
  }
  for (const std::u16string& units : {text, u"\ufeff" + text}) {
    for (const int first_shift : {0, 8}) {
      std::string bytes;
      for (const char16_t unit : units) {
        bytes +=
            {static_cast<char>(unit >> first_shift), static_cast<char>(unit >> (8 - first_shift))};
      }
      EXPECT_EQ(hash_of_bytes(bytes), content_hash(parse_body(body)));
      EXPECT_THAT(refusal_of_bytes(bytes + "x"), HasSubstr("UTF-16"));
    }
  }
}

TEST(Files, OtherFormatsAreNamed) {
  using namespace std::string_view_literals;
  EXPECT_THAT(refusal_of_bytes("\xfd\x37zXZ\0\0\4"sv), HasSubstr("xz archives"));
  EXPECT_THAT(refusal_of_bytes("\x28\xb5\x2f\xfd\0\xa8\1\0\0"sv), HasSubstr("without --long"));
  EXPECT_THAT(refusal_of_bytes("\xff\xfe\0\0s\0\0\0"sv), HasSubstr("UTF-32"));
  EXPECT_THAT(refusal_of_bytes("\177ELF\2\1"), HasSubstr("found '<U+007F>ELF<U+0002><U+0001>'"));
}

TEST(Files, AMissingFileOrAFolderIsNamed) {
  const test::Scratch scratch;
  EXPECT_THAT(input_error_of([&] { read_trace(scratch / "none"); }),
              HasSubstr("none: No such file"));
  EXPECT_THAT(input_error_of([&] { read_trace(scratch.path()); }), HasSubstr("Is a directory"));
}

class Archives : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(, Archives, testing::Values(".zst", ".gz"),
                         [](const auto& test) { return test.param.substr(1); });

TEST_P(Archives, AreTruncatedWhereverTheyAreCut) {
  const std::string archive = packed("subutai-trace 1\nthread 0\ncompute 12345\n", GetParam());
  EXPECT_EQ(summarize(parse_trace(archive, "t")).compute_cycles, 12345);
  for (std::size_t length = 4; length < archive.size(); ++length) {
    EXPECT_THAT(refusal_of_bytes(archive.substr(0, length)), HasSubstr("truncated")) << length;
  }
}

TEST_P(Archives, WithAWrongChecksumAreDamaged) {
  std::string archive = packed("subutai-trace 1\nthread 0\n", GetParam());
  archive.back() ^= 1;
  EXPECT_THAT(refusal_of_bytes(archive), HasSubstr("damaged"));
}

TEST_P(Archives, MayBeConcatenated) {
  const std::string archive =
      packed("subutai-trace 1\nthread 0\ncompute 1", GetParam()) + packed("2\n", GetParam());
  EXPECT_EQ(summarize(parse_trace(archive, "t")).compute_cycles, 12);
}

TEST(Files, ZstdMayStartWithAnySkippableFrame) {
  const std::string text = "subutai-trace 1\nthread 0\ncompute 1\n";
  const std::string rest_of_frame("\x2a\x4d\x18\2\0\0\0hi", 9);
  for (char first = 0x50; first <= 0x5f; ++first)
    EXPECT_EQ(hash_of_bytes(first + rest_of_frame + packed(text, ".zst")), hash_of_bytes(text));
}

TEST(Files, GzipMayBePaddedWithZerosButWithNothingElse) {
  const std::string text = "subutai-trace 1\nthread 0\ncompute 1\n";
  for (const std::size_t zeros : {1, 512, 200'000}) {
    const std::string padded = packed(text, ".gz") + std::string(zeros, '\0');
    EXPECT_EQ(hash_of_bytes(padded), hash_of_bytes(text));
    EXPECT_EQ(hash_of_bytes(padded + packed("yield\n", ".gz")), hash_of_bytes(text + "yield\n"));
    EXPECT_THAT(refusal_of_bytes(padded + "yield\n"), HasSubstr("damaged"));
  }
}

TEST(Writer, WritesWhatTheReaderReadsBack) {
  const test::Scratch scratch;
  for (const Trace& trace : {read_trace(test::source_file("tests/traces/version1.trace")),
                             shipped_recording("pigz-64")}) {
    for (const auto& [name, magic] : {std::pair{"ação.trace", "subutai"},
                                      {"t.zst", "\x28\xb5\x2f\xfd"},
                                      {"t.gz", "\x1f\x8b"}}) {
      write_trace(trace, scratch / name);
      EXPECT_THAT(test::read_file(scratch / name), StartsWith(magic));
      EXPECT_EQ(content_hash(read_trace(scratch / name)), content_hash(trace));
    }
  }
}

TEST(Writer, KeepsRangesAndRepeatsFoldedAndCommentsHarmless) {
  const test::Scratch scratch;
  write_trace(parse_body("thread 2-5\nrepeat 9\nadd v -1\nend\nthread 7"), scratch / "t",
              {"one\r\ntwo\rthree\nthread 1"});
  EXPECT_EQ(
      test::read_file(scratch / "t"),
      "subutai-trace 1\n# one\n# two\n# three\n# thread 1\nthread 2-5\n  repeat 9\n    add v -1\n  "
      "end\nthread 7\n");
}

TEST(Writer, LeavesTheOlderFileUnlessItCommits) {
  const test::Scratch scratch;
  const auto path = scratch.write("t.zst", "older");
  io::CompressedOutput(path).write(std::string(1 << 20, 'x'));
  EXPECT_EQ(test::read_file(path), "older");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
}

TEST(Writer, ReportsAFullDisk) {
  EXPECT_THROW(write_trace(parse_body("thread 0"), "/dev/full"), Failure);
}

TEST(ShippedTraces, RecordingsHoldWhatTheirRecorderCounted) {
  struct Counts {
    const char* name;
    std::uint64_t threads, locks, barrier_waits, cond_waits, compute_cycles;
  };
  for (const Counts& counts : {Counts{"bodytrack-16", 16, 9000, 1964, 644, 563'967'401},
                               {"bodytrack-64", 64, 13'416, 8540, 2853, 538'004'404},
                               {"x264-64", 256, 17'319, 0, 1435, 6'465'731'322},
                               {"ferret-64", 63, 762, 0, 516, 461'737'780},
                               {"pigz-64", 64, 4583, 0, 1327, 1'051'812'239}}) {
    const Trace trace = shipped_recording(counts.name);
    EXPECT_EQ(trace.threads.size(), counts.threads);
    EXPECT_EQ(executed(trace, Op::Lock), counts.locks);
    EXPECT_EQ(executed(trace, Op::BarrierWait), counts.barrier_waits);
    EXPECT_EQ(executed(trace, Op::CondWait), counts.cond_waits);
    EXPECT_EQ(summarize(trace).compute_cycles, counts.compute_cycles);
  }
}

TEST(ShippedTraces, OnlyTheDeadlockExampleDeadlocks) {
  int examples = 0;
  for (const auto& file :
       std::filesystem::directory_iterator(test::source_file("traces/data/examples"))) {
    const Trace trace = read_trace(file.path());
    EXPECT_EQ(IdealMachine(trace).run().has_value(), file.path().stem() != "deadlock")
        << file.path();
    ++examples;
  }
  EXPECT_GE(examples, 5);
}

}  // namespace
}  // namespace subutai::traces
