// Tiling data in the macro style. The build gives the kernels plain structs with these names.
#ifndef BICUBIC_TILING_H_
#define BICUBIC_TILING_H_

#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"

namespace optiling {

// The source is grad_output and the target is grad_input.
BEGIN_TILING_DATA_DEF(BicubicShape)
TILING_DATA_FIELD_DEF(int64_t, planes);
TILING_DATA_FIELD_DEF(int64_t, sourceHeight);
TILING_DATA_FIELD_DEF(int64_t, sourceWidth);
TILING_DATA_FIELD_DEF(int64_t, targetHeight);
TILING_DATA_FIELD_DEF(int64_t, targetWidth);
TILING_DATA_FIELD_DEF(float, stepH);
TILING_DATA_FIELD_DEF(float, stepW);
TILING_DATA_FIELD_DEF(bool, alignCorners);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(BicubicShapeOp, BicubicShape)

BEGIN_TILING_DATA_DEF(UpsampleBicubic2dGradTilingData)
TILING_DATA_FIELD_DEF_STRUCT(BicubicShape, shape);
TILING_DATA_FIELD_DEF(int64_t, blockSide);
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, across);
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, down);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(UpsampleBicubic2dGrad, UpsampleBicubic2dGradTilingData)

BEGIN_TILING_DATA_DEF(ResizeGradDTilingData)
TILING_DATA_FIELD_DEF_STRUCT(BicubicShape, shape);
TILING_DATA_FIELD_DEF(int64_t, tileLength);  // The planes that a core sums at once.
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(ResizeGradD, ResizeGradDTilingData)

}  // namespace optiling

#endif
