#pragma once

#include <cstdint>

struct IncrementData {
  int64_t count;
};
