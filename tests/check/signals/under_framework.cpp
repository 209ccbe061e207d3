// The same test cases under three frameworks. The first two set a handler around each case.
#if defined(DOCTEST)
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>
#define CASE(name) TEST_CASE(#name)
#elif defined(CATCH2)
#include <catch2/catch.hpp>
#define CASE(name) TEST_CASE(#name)
#else
#include <gtest/gtest.h>
#define CASE(name) TEST(Suite, name)
#define CHECK EXPECT_TRUE
#endif

#include <csignal>

#include "uploads.h"

CASE(correct1) { CHECK(fills_then_uploads()); }
#ifdef EXPECT_EXIT
CASE(correctDeath) {
  EXPECT_EXIT(crash(), testing::KilledBySignal(SIGSEGV), "");
  EXPECT_EXIT(_exit(fills_then_uploads() ? 9 : 1), testing::ExitedWithCode(9), "");
}
#endif
CASE(correct2) { CHECK(fills_then_uploads()); }
CASE(faulty) { CHECK(misuses_memory()); }
CASE(crashing) { crash(); }
