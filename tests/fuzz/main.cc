// With libFuzzer: `fuzz --target=NAME [FLAGS] FOLDER...`. Without: `fuzz INPUTS` replays every file
// in each target's folder.
#include <filesystem>
#include <fstream>
#include <iterator>

#include "fuzz/targets.h"

using namespace foothill::test;

#ifdef FOOTHILL_WITH_LIBFUZZER

namespace {
FuzzTarget chosen = nullptr;
}

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  for (const auto& [name, target] : fuzz_targets()) {
    if (*argc > 1 && (*argv)[1] == "--target=" + name) chosen = target;
  }
  insist(chosen != nullptr, "the first argument is --target= and the name of one");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen({reinterpret_cast<const char*>(data), size});
  return 0;
}

#else

int main(int argc, char** argv) try {
  insist(argc == 2, "the one argument is the folder of inputs");
  for (const auto& [name, target] : fuzz_targets()) {
    int count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(argv[1] + ("/" + name))) {
      std::printf("%s\n", entry.path().c_str());
      std::fflush(stdout);
      std::ifstream file(entry.path(), std::ios::binary);
      target(std::string(std::istreambuf_iterator<char>(file), {}));
      ++count;
    }
    insist(count > 0, "each target has inputs");
  }
} catch (const std::exception& error) {
  insist(false, error.what());
}

#endif
