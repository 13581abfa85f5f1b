// One test of each outcome, for check.sh.
#include <gtest/gtest.h>

TEST(Sample, Passes) { SUCCEED(); }
TEST(Sample, Skips) { GTEST_SKIP() << "there is no moon"; }
TEST(Sample, Fails) { FAIL(); }
