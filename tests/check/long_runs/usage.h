#pragma once

#include <cstdio>
#include <ctime>

// The most memory in MiB, and the processor time in seconds.
inline void print_usage() {
  long kib = 0;
  char line[256];
  FILE* file = std::fopen("/proc/self/status", "r");
  while (std::fgets(line, sizeof line, file) != nullptr) std::sscanf(line, "VmHWM: %ld", &kib);
  std::fclose(file);
  std::printf("%ld %.2f\n", kib >> 10, static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
}
