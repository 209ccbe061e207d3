// The rows of the mathematical routines.
#include <cmath>

#include "ascendc/calls/formulas.h"

namespace AscendC::foothill_rows {

FOOTHILL_ROW(Sin, PIPE_V, kProbablyReal, of_reals([](float x) { return std::sin(x); }));
FOOTHILL_ROW(Cos, PIPE_V, kProbablyReal, of_reals([](float x) { return std::cos(x); }));
FOOTHILL_ROW(Floor, PIPE_V, kProbablyReal, of_reals([](float x) { return std::floor(x); }));
FOOTHILL_ROW(Round, PIPE_V, kProbablyReal, of_reals([](float x) { return std::nearbyint(x); }));
FOOTHILL_ROW(Sigmoid, PIPE_V, kProbablyReal,
             of_reals([](float x) { return 1 / (1 + std::exp(-x)); }));
FOOTHILL_ROW(Tanh, PIPE_V, kProbablyReal, of_reals([](float x) { return std::tanh(x); }));
FOOTHILL_ROW(Erf, PIPE_V, kProbablyReal, of_reals([](float x) { return std::erf(x); }));
FOOTHILL_ROW(Log, PIPE_V, kProbablyReal, of_reals([](float x) { return std::log(x); }));
FOOTHILL_ROW(Power, PIPE_V, kProbablyReal,
             of_reals([](float x, float y) { return std::pow(x, y); }));
FOOTHILL_ROW(ClampMax, PIPE_V, kProbablyReal,
             of_numbers([](auto x, auto y) { return smaller(x, y); }));
FOOTHILL_ROW(ClampMin, PIPE_V, kProbablyReal,
             of_numbers([](auto x, auto y) { return larger(x, y); }));
FOOTHILL_ROW(SwiGLU, PIPE_V, kProbablyReal, of_reals([](float x, float gate, float beta) {
               return x * gate / (1 + std::exp(-beta * gate));
             }));

}  // namespace AscendC::foothill_rows
