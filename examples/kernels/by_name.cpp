// foothill run leaky_relu.cpp by_name.cpp
#include "aclrtlaunch_leaky_relu.h"
#include "with_stream.h"

int main() {
  return WithStream([](aclrtStream stream, void* x, void* y, uint32_t length) {
    ACLRT_LAUNCH_KERNEL(leaky_relu)(8, stream, x, y, length, 0.25F);
  });
}
