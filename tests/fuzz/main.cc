// With libFuzzer: `fuzz --target=NAME [FLAGS] FOLDER...`. Without: `fuzz INPUTS [NAME]` replays
// every file in each target's folder, or in that of one.
#include <filesystem>
#include <fstream>
#include <iterator>

#include "fuzz/targets.h"

using namespace foothill::test;

#ifdef FOOTHILL_WITH_LIBFUZZER

namespace {
FuzzTarget chosen{};
}

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  for (const auto& [name, target] : fuzz_targets()) {
    if (*argc > 1 && (*argv)[1] == "--target=" + name) chosen = target;
  }
  insist(chosen.run != nullptr, "the first argument is --target= and the name of one");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen.run({reinterpret_cast<const char*>(data), size});
  return 0;
}

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t capacity);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity,
                                          unsigned seed) {
  if (chosen.mutate == nullptr) return LLVMFuzzerMutate(data, size, capacity);
  char* bytes = reinterpret_cast<char*>(data);
  return chosen.mutate({bytes, size}, seed).copy(bytes, capacity);
}

#else

int main(int argc, char** argv) try {
  insist(argc == 2 || (argc == 3 && fuzz_targets().contains(argv[2])),
         "the arguments are the folder of inputs, and perhaps a target");
  for (const auto& [name, target] : fuzz_targets()) {
    if (argc == 3 && name != argv[2]) continue;
    int count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(argv[1] + ("/" + name))) {
      std::printf("%s\n", entry.path().c_str());
      std::fflush(stdout);
      std::ifstream file(entry.path(), std::ios::binary);
      target.run(std::string(std::istreambuf_iterator<char>(file), {}));
      ++count;
    }
    insist(count > 0, "each target has inputs");
  }
} catch (const std::exception& error) {
  insist(false, error.what());
}

#endif
