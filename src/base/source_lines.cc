#include "base/source_lines.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>
#include <sstream>

#include "base/fork.h"
#include "base/text.h"

namespace foothill {
namespace {

namespace fs = std::filesystem;

// Empty if there is no addr2line. It gets no environment, so it preloads and downloads nothing.
std::string ask_addr2line(std::string file, uintptr_t offset) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return "";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  std::string program = "addr2line";
  std::string flags = "-ifCe";
  std::string address = text("{:#x}", offset);
  const std::array<char*, 5> words = {program.data(), flags.data(), file.data(), address.data(),
                                      nullptr};
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), &words.back());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  std::string answer;
  std::array<char, 4096> piece{};
  for (ssize_t bytes = 0; (bytes = read(ends[0], piece.data(), piece.size())) != 0;) {
    if (bytes > 0) answer.append(piece.data(), bytes);
    if (bytes < 0 && errno != EINTR) break;
  }
  close(ends[0]);
  while (error == 0 && waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  return answer;
}

std::vector<SourceLine> look_up(const void* code) {
  Dl_info symbol{};
  link_map* library = nullptr;
  if (dladdr1(code, &symbol, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP) == 0) return {};
  std::error_code ignored;
  const fs::path file =
      *library->l_name != '\0' ? library->l_name : fs::read_symlink("/proc/self/exe", ignored);

  // Lines come in pairs: the function, and "file:12 (discriminator 3)".
  std::istringstream answer(
      ask_addr2line(file, reinterpret_cast<uintptr_t>(code) - library->l_addr));
  std::vector<SourceLine> lines;
  for (std::string function, place;
       std::getline(answer, function) && std::getline(answer, place);) {
    const size_t colon = place.rfind(':');
    const int line =
        colon != std::string::npos ? std::strtol(place.c_str() + colon + 1, nullptr, 10) : 0;
    if (line > 0) lines.push_back({place.substr(0, colon), line, short_function_name(function)});
  }
  return lines;
}

}  // namespace

std::string short_function_name(const std::string& function) {
  std::string name;
  bool is_complete = false;
  int depth = 0;
  for (const char letter : function) {
    if (letter == '(' && depth == 0 && !name.empty()) is_complete = true;
    if (letter == '<' || letter == '(' || letter == '{') ++depth;
    if (depth == 0 && letter == ':') is_complete = false;
    if (depth == 0 && !is_complete) {
      name += letter;
      if (letter == ':' || letter == ' ') name.clear();
    }
    if (depth > 0 && (letter == '>' || letter == ')' || letter == '}')) --depth;
  }
  return name;
}

std::vector<SourceLine> source_lines_at(const void* code) {
  static ForkSafe<std::mutex> mutex;
  static auto& known = *new std::map<const void*, std::vector<SourceLine>>;
  const std::lock_guard lock(mutex);
  const auto found = known.find(code);
  return found != known.end() ? found->second : known[code] = look_up(code);
}

std::string place_text(const SourceLine& line) {
  std::error_code ignored;
  const fs::path file = fs::path(line.file).lexically_normal();
  const fs::path inside = file.lexically_relative(fs::current_path(ignored));
  return text("{}:{}", (inside.empty() || *inside.begin() == ".." ? file : inside).string(),
              line.line);
}

}  // namespace foothill
