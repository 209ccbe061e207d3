/* Part of aclnnop/aclnn_trans_matmul_weight.h. */
#ifndef FOOTHILL_DETAIL_MATMUL_WEIGHT_SIZE_H_
#define FOOTHILL_DETAIL_MATMUL_WEIGHT_SIZE_H_

#include "aclnn/acl_meta.h"

FOOTHILL_BEGIN_C_API

/* The bytes that a weight of this shape needs for aclnnTransMatmulWeight. */
aclnnStatus aclnnCalculateMatmulWeightSizeV2(const aclIntArray* shape, aclDataType dtype,
                                             uint64_t* size);

FOOTHILL_END_C_API

#endif /* FOOTHILL_DETAIL_MATMUL_WEIGHT_SIZE_H_ */
