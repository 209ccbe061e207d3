#include "runtime/used_pages.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

#include "base/block_pool.h"

namespace foothill {
namespace {

bool holds_only_zeros(const std::byte* data, size_t bytes) {
  return data[0] == std::byte{0} && std::memcmp(data, data + 1, bytes - 1) == 0;
}

}  // namespace

bool may_have_pages_in_swap() {
  struct sysinfo machine {};
  if (sysinfo(&machine) == 0 && machine.freeswap == machine.totalswap) return false;
  const int file = open("/proc/self/smaps_rollup", O_RDONLY | O_CLOEXEC);
  if (file < 0) return true;
  std::array<char, 4096> facts{};
  const bool is_read = read(file, facts.data(), facts.size() - 1) > 0;
  close(file);
  constexpr char kKey[] = "\nSwap:";
  const char* line = is_read ? std::strstr(facts.data(), kKey) : nullptr;
  return line == nullptr || std::strtoull(line + std::strlen(kKey), nullptr, 10) > 0;
}

bool for_each_used_run(std::span<std::byte> memory, bool skips_absent,
                       FunctionRef<bool(std::span<std::byte>)> visit) {
  const size_t page = page_bytes();
  std::array<unsigned char, 1024> presence{};
  size_t run_begin = 0;
  const auto end_run_at = [&](size_t end) {
    return end == run_begin || visit(memory.subspan(run_begin, end - run_begin));
  };
  for (size_t at = 0; at < memory.size(); at += page) {
    const size_t index = at / page % presence.size();
    if (index == 0) {
      const size_t bytes = std::min(presence.size() * page, memory.size() - at);
      if (!skips_absent || mincore(&memory[at], bytes, presence.data()) != 0) presence.fill(1);
    }
    if ((presence[index] & 1) != 0 && !holds_only_zeros(&memory[at], page)) continue;
    if (!end_run_at(at)) return false;
    run_begin = at + page;
  }
  return end_run_at(memory.size());
}

}  // namespace foothill
