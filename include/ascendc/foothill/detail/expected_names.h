// What host code often uses without including it, because the vendor's headers bring it along.
#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>

#include "ascendc/language/float16.h"

// Not at global scope, where host code may have a `half` of its own.
namespace matmul_tiling {
using half = foothill::kernel::Half;
}

namespace optiling {
using std::string;
}
