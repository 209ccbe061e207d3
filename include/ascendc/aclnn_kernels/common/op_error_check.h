// Checks of a front end's arguments. Each logs the argument and the rule, then does `action`.
#pragma once

#include "opdev/common_types.h"
#include "opdev/op_log.h"

namespace op {
constexpr size_t MAX_SUPPORT_DIMS_NUMS = 8;
}

#define FOOTHILL_CHECK_ARGUMENT(holds, action, ...) \
  OP_CHECK(holds, OP_LOGE(ACLNN_ERR_PARAM_INVALID, __VA_ARGS__), action)

#define OP_CHECK_NULL(pointer, action) \
  OP_CHECK((pointer) != nullptr, OP_LOGE(ACLNN_ERR_PARAM_NULLPTR, "%s is null", #pointer), action)

// This one returns the status itself.
#define OP_CHECK_COMM_INPUT(workspaceSize, executor)              \
  do {                                                            \
    OP_CHECK_NULL(workspaceSize, return ACLNN_ERR_PARAM_NULLPTR); \
    OP_CHECK_NULL(executor, return ACLNN_ERR_PARAM_NULLPTR);      \
  } while (false)

#define OP_CHECK_DTYPE_NOT_SUPPORT(tensor, dtypes, action)                          \
  FOOTHILL_CHECK_ARGUMENT(::op::CheckType((tensor)->GetDataType(), dtypes), action, \
                          "%s has dtype %s, but it must be one of %s", #tensor,     \
                          ::op::ToString((tensor)->GetDataType()).GetString(),      \
                          ::op::ToString(dtypes).GetString())

#define OP_CHECK_DTYPE_NOT_MATCH(tensor, dtype, action)                                          \
  FOOTHILL_CHECK_ARGUMENT(                                                                       \
      (tensor)->GetDataType() == (dtype), action, "%s has dtype %s, but it must be %s", #tensor, \
      ::op::ToString((tensor)->GetDataType()).GetString(), ::op::ToString(dtype).GetString())

#define OP_CHECK_DTYPE_NOT_SAME(tensor, other, action)                                      \
  FOOTHILL_CHECK_ARGUMENT((tensor)->GetDataType() == (other)->GetDataType(), action,        \
                          "%s has dtype %s and %s has %s, but they must be equal", #tensor, \
                          ::op::ToString((tensor)->GetDataType()).GetString(), #other,      \
                          ::op::ToString((other)->GetDataType()).GetString())

#define OP_CHECK_SHAPE_NOT_EQUAL(tensor, other, action)                                     \
  FOOTHILL_CHECK_ARGUMENT((tensor)->GetViewShape() == (other)->GetViewShape(), action,      \
                          "%s has shape %s and %s has %s, but they must be equal", #tensor, \
                          ::op::ToString((tensor)->GetViewShape()).GetString(), #other,     \
                          ::op::ToString((other)->GetViewShape()).GetString())

#define OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(tensor, shape, action)                        \
  FOOTHILL_CHECK_ARGUMENT(                                                                        \
      (tensor)->GetViewShape() == (shape), action, "%s has shape %s, but it must be %s", #tensor, \
      ::op::ToString((tensor)->GetViewShape()).GetString(), ::op::ToString(shape).GetString())

#define OP_CHECK_BROADCAST_AND_INFER_SHAPE(tensor, other, shape, action)                           \
  FOOTHILL_CHECK_ARGUMENT(                                                                         \
      ::op::BroadcastInferShape((tensor)->GetViewShape(), (other)->GetViewShape(), shape), action, \
      "%s has shape %s and %s has %s, which do not broadcast", #tensor,                            \
      ::op::ToString((tensor)->GetViewShape()).GetString(), #other,                                \
      ::op::ToString((other)->GetViewShape()).GetString())

#define OP_CHECK_BROADCAST(tensor, other, action)                                  \
  do {                                                                             \
    ::op::Shape foothill_broadcast;                                                \
    OP_CHECK_BROADCAST_AND_INFER_SHAPE(tensor, other, foothill_broadcast, action); \
  } while (false)

#define OP_CHECK_RESULT_DTYPE_CAST_FAILED(dtype, wanted, action)                 \
  FOOTHILL_CHECK_ARGUMENT(::op::CanCast(dtype, wanted), action,                  \
                          "the result has dtype %s, which cannot be cast to %s", \
                          ::op::ToString(dtype).GetString(), ::op::ToString(wanted).GetString())

#define FOOTHILL_CHECK_RANK(tensor, relation, words, rank, action)                                 \
  FOOTHILL_CHECK_ARGUMENT((tensor)->GetViewShape().GetDimNum() relation static_cast<size_t>(rank), \
                          action, "%s has rank %zu, but it must be " words "%zu", #tensor,         \
                          (tensor)->GetViewShape().GetDimNum(), static_cast<size_t>(rank))

#define OP_CHECK_MAX_DIM(tensor, rank, action) \
  FOOTHILL_CHECK_RANK(tensor, <=, "at most ", rank, action)
#define OP_CHECK_MIN_DIM(tensor, rank, action) \
  FOOTHILL_CHECK_RANK(tensor, >=, "at least ", rank, action)
#define OP_CHECK_WRONG_DIMENSION(tensor, rank, action) \
  FOOTHILL_CHECK_RANK(tensor, ==, "", rank, action)
