// The steps of the batch norms and of the group norm's gradient. Each visits a tensor [N, C, ...]
// once, and has one value of each kind for each plane: a channel, or one sample's channel.
#pragma once

#include "loops/tensor_or.h"
#include "opbase/arguments.h"
#include "opbase/steps.h"

namespace foothill {

enum class Planes { kChannels, kChannelsOfEachSample };

// Both are DOUBLE [C].
struct Moments {
  Operand mean;
  Operand squares;  // The sum of the squared distances from the mean.
};

// Fails if a channel has no elements.
Moments channel_moments(Steps& steps, const Operand& x);

// out = (x - mean) * rstd * weight + bias, for tensors of shape [C].
void normalise_channels(Steps& steps, const Operand& x, const Operand& mean, const Operand& rstd,
                        const Operand* weight, const Operand* bias, const Operand& out);

// The sums over each plane of dy and of dy * (x - mean), as DOUBLE with the shape of `mean`. That
// has an element for each plane, in their order.
struct PlaneSums {
  Operand plain;
  Operand centred;
};

PlaneSums sum_plane_gradients(Steps& steps, Planes planes, const Operand& dy, const Operand& x,
                              const Operand& mean);

// What the gradient of a plane's elements depends on. The others broadcast to the shape of `mean`.
struct PlaneTerms {
  const Operand& mean;
  const Operand& rstd;
  const Operand* weight;
  const PlaneSums& sums;  // Over all the elements that share the mean.
  Input weight_of_sums;   // What they have yet to be multiplied by.
  Input count;            // How many elements share the mean.
};

void write_plane_gradients(Steps& steps, Planes planes, const Operand& dy, const Operand& x,
                           const PlaneTerms& terms, const Operand& dx);

// out = x * factors, for factors of shape [C].
void scale_channels(Steps& steps, const Operand& x, const Operand& factors, const Operand& out);

// An element-wise product that is rounded once.
Work product_in_double(const Operand& left, const Input& right, const Operand& out);

}  // namespace foothill
