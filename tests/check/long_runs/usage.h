#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

// The most memory in MiB, and the processor time in seconds.
inline void print_usage() {
  long kib = 0;
  char line[256];
  FILE* file = std::fopen("/proc/self/status", "r");
  while (std::fgets(line, sizeof line, file) != nullptr) {
    if (std::strncmp(line, "VmHWM:", 6) == 0) kib = std::strtol(line + 6, nullptr, 10);
  }
  std::fclose(file);
  std::printf("%ld %.2f\n", kib >> 10, static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
}
