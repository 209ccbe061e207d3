// Keys' cubic, at a distance of at most 1 and of 1 to 2, and its derivative by that distance.
#pragma once

namespace foothill {

inline double cubic_near(double a, double d) { return ((a + 2) * d - (a + 3)) * d * d + 1; }
inline double cubic_far(double a, double d) { return ((a * d - 5 * a) * d + 8 * a) * d - 4 * a; }

inline double cubic_near_slope(double a, double d) { return (3 * (a + 2) * d - 2 * (a + 3)) * d; }
inline double cubic_far_slope(double a, double d) { return (3 * a * d - 10 * a) * d + 8 * a; }

}  // namespace foothill
