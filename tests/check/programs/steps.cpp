// Takes each argument as a step, so that a test can spell out a process's life. What stands between
// "fork" and its "join" is done by a child, whose status the parent ignores.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "acl/acl.h"
#include "aclnnop/aclnn_cat.h"

namespace {

void* device_memory(size_t bytes) {
  void* memory = nullptr;
  if (aclrtSetDevice(0) != 0 || aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST) != 0) {
    std::exit(5);
  }
  return memory;
}

void fill(int times) {
  void* memory = device_memory(64);
  for (int i = 0; i < times; ++i) aclrtMemset(memory, 64, 0, 64);
  aclrtFree(memory);
}

// One operator with so many operands that its event takes several pages.
void join_tensors(int64_t count) {
  auto* memory = static_cast<float*>(device_memory(8 * count));
  const auto vector_at = [](float* data, int64_t length) {
    return aclCreateTensor(&length, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &length, 1, data);
  };
  std::vector<const aclTensor*> parts(count);
  for (int64_t i = 0; i < count; ++i) parts[i] = vector_at(memory + i, 1);
  aclTensorList* list = aclCreateTensorList(parts.data(), count);
  aclTensor* out = vector_at(memory + count, count);
  uint64_t workspace = 0;
  aclOpExecutor* executor = nullptr;
  if (aclnnCatGetWorkspaceSize(list, 0, out, &workspace, &executor) != 0 ||
      aclnnCat(nullptr, 0, executor, nullptr) != 0 || aclrtSynchronizeDevice() != 0) {
    std::exit(6);
  }
  aclDestroyTensorList(list);
  aclDestroyTensor(out);
  aclrtFree(memory);
}

void free_twice() {
  void* memory = device_memory(8);
  aclrtFree(memory);
  aclrtFree(memory);
}

void raise_in_host_function(int number) {
  static int chosen;
  chosen = number;
  aclrtStream stream = nullptr;
  aclrtCreateStream(&stream);
  aclrtLaunchHostFunc(
      stream, [](void*) { kill(getpid(), chosen); }, nullptr);
  aclrtSynchronizeStream(stream);
}

void limit_file_size(rlim_t bytes) {
  const rlimit limit{bytes, bytes};
  setrlimit(RLIMIT_FSIZE, &limit);
}

// Files of the program's own take the place of every descriptor from 3 to 599.
void replace_descriptors(const std::string& path) {
  for (int number = 3; number < 600; ++number) close(number);
  const int own = open(path.c_str(), O_RDWR | O_CREAT, 0666);
  for (int number = 3; number < 600; ++number) dup2(own, number);
}

// Says so, and goes on when a line or the end comes on standard input.
void pause_for_test() {
  std::puts("ready");
  std::fflush(stdout);
  std::getchar();
}

void take_step(const std::string& name, const std::string& value) {
  const int number = static_cast<int>(std::strtol(value.c_str(), nullptr, 10));
  const std::map<std::string, std::function<void()>> steps = {
      {"init", [] { aclInit(nullptr); }},
      {"finalize", [] { aclFinalize(); }},
      {"fill", [&] { fill(number); }},
      {"cat", [&] { join_tensors(number); }},
      {"leak", [] { device_memory(8); }},
      {"free-twice", free_twice},
      {"free-wrongly", [] { aclrtFreeHost(device_memory(8)); }},
      {"toil",
       [&] {
         std::thread([number] {
           for (;;) fill(20), join_tensors(number);
         }).detach();
       }},
      {"raise", [&] { raise(number); }},
      {"raise-in-task", [&] { raise_in_host_function(number); }},
      {"exit-on", [&] { std::signal(number, [](int) { _exit(42); }); }},
      {"exit", [&] { std::exit(number); }},
      {"_exit", [&] { _exit(number); }},
      {"quick_exit", [&] { std::quick_exit(number); }},
      // NOLINTNEXTLINE(bugprone-command-processor): programs start their children this way too.
      {"shell", [&] { std::ignore = std::system(value.c_str()); }},
      {"chdir", [&] { std::ignore = chdir(value.c_str()); }},
      {"file-size", [&] { limit_file_size(number); }},
      {"close", [&] { close(number); }},
      {"write", [&] { std::ignore = write(number, "noise\n", 6); }},
      {"replace-descriptors", [&] { replace_descriptors(value); }},
      {"mute", [] { dup2(open("/dev/null", O_WRONLY), STDERR_FILENO); }},
      {"pause", pause_for_test},
      {"sleep", [] { pause(); }},
      {"join", [] { _exit(0); }},
  };
  steps.at(name)();
}

}  // namespace

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    if (word != "fork") {
      take_step(word.substr(0, word.find('=')), word.substr(word.find('=') + 1));
    } else if (const pid_t child = fork(); child != 0) {
      waitpid(child, nullptr, 0);
      while (std::string(argv[i]) != "join") ++i;
    }
  }
}
