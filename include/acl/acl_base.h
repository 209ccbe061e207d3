/* Types, status codes and helpers that the whole AscendCL interface shares. */
#ifndef FOOTHILL_ACL_ACL_BASE_H_
#define FOOTHILL_ACL_ACL_BASE_H_

#include <stddef.h>
#include <stdint.h>

#include "acl/acl_log.h"
#include "acl/error_codes/rt_error_codes.h"
#include "foothill/linkage.h"

/* Clients put this before functions of their own. */
#define ACL_FUNC_VISIBILITY __attribute__((visibility("default")))

FOOTHILL_BEGIN_C_API

typedef int aclError;
typedef uint16_t aclFloat16;
typedef void* aclrtContext;
typedef void* aclrtEvent;
typedef void* aclrtStream;

static const int ACL_SUCCESS = 0;
static const int ACL_ERROR_NONE = 0;
static const int ACL_ERROR_INVALID_PARAM = 100000;
static const int ACL_ERROR_UNINITIALIZE = 100001;
static const int ACL_ERROR_REPEAT_INITIALIZE = 100002;
static const int ACL_ERROR_INVALID_FILE = 100003;
static const int ACL_ERROR_PARSE_FILE = 100006;
static const int ACL_ERROR_OP_NOT_FOUND = 100024;
static const int ACL_ERROR_UNSUPPORTED_DATA_TYPE = 100026;
static const int ACL_ERROR_FORMAT_NOT_MATCH = 100027;
static const int ACL_ERROR_REPEAT_SUBSCRIBE = 100033;
static const int ACL_ERROR_STREAM_NOT_SUBSCRIBE = 100034;
static const int ACL_ERROR_THREAD_NOT_SUBSCRIBE = 100035;
static const int ACL_ERROR_WAIT_CALLBACK_TIMEOUT = 100036;
static const int ACL_ERROR_REPEAT_FINALIZE = 100037;
static const int ACL_ERROR_BAD_ALLOC = 200000;
static const int ACL_ERROR_API_NOT_SUPPORT = 200001;
static const int ACL_ERROR_INVALID_DEVICE = 200002;
static const int ACL_ERROR_MEMORY_ADDRESS_UNALIGNED = 200003;
static const int ACL_ERROR_RESOURCE_NOT_MATCH = 200004;
static const int ACL_ERROR_INVALID_RESOURCE_HANDLE = 200005;
static const int ACL_ERROR_FEATURE_UNSUPPORTED = 200006;
static const int ACL_ERROR_STORAGE_OVER_LIMIT = 300000;
static const int ACL_ERROR_INTERNAL_ERROR = 500000;
static const int ACL_ERROR_FAILURE = 500001;
static const int ACL_ERROR_GE_FAILURE = 500002;
static const int ACL_ERROR_RT_FAILURE = 500003;
static const int ACL_ERROR_DRV_FAILURE = 500004;

typedef FOOTHILL_C_ENUM{
    ACL_DT_UNDEFINED = -1, ACL_FLOAT = 0,        ACL_FLOAT16 = 1,        ACL_INT8 = 2,
    ACL_INT32 = 3,         ACL_UINT8 = 4,        ACL_INT16 = 6,          ACL_UINT16 = 7,
    ACL_UINT32 = 8,        ACL_INT64 = 9,        ACL_UINT64 = 10,        ACL_DOUBLE = 11,
    ACL_BOOL = 12,         ACL_STRING = 13,      ACL_COMPLEX64 = 16,     ACL_COMPLEX128 = 17,
    ACL_BF16 = 27,         ACL_INT4 = 29,        ACL_UINT1 = 30,         ACL_COMPLEX32 = 33,
    ACL_HIFLOAT8 = 34,     ACL_FLOAT8_E5M2 = 35, ACL_FLOAT8_E4M3FN = 36, ACL_FLOAT8_E8M0 = 37,
    ACL_FLOAT6_E3M2 = 38,  ACL_FLOAT6_E2M3 = 39, ACL_FLOAT4_E2M1 = 40,   ACL_FLOAT4_E1M2 = 41,
} aclDataType;

typedef FOOTHILL_C_ENUM{
    ACL_FORMAT_UNDEFINED = -1,
    ACL_FORMAT_NCHW = 0,
    ACL_FORMAT_NHWC = 1,
    ACL_FORMAT_ND = 2,
    ACL_FORMAT_NC1HWC0 = 3,
    ACL_FORMAT_FRACTAL_Z = 4,
    ACL_FORMAT_NC1HWC0_C04 = 12,
    ACL_FORMAT_HWCN = 16,
    ACL_FORMAT_NDHWC = 27,
    ACL_FORMAT_FRACTAL_NZ = 29,
    ACL_FORMAT_NCDHW = 30,
    ACL_FORMAT_NDC1HWC0 = 32,
    ACL_FRACTAL_Z_3D = 33,
    ACL_FORMAT_NC = 35,
    ACL_FORMAT_NCL = 47,
    ACL_FORMAT_FRACTAL_NZ_C0_16 = 50,
    ACL_FORMAT_FRACTAL_NZ_C0_32 = 51,
    ACL_FORMAT_FRACTAL_NZ_C0_2 = 52,
    ACL_FORMAT_FRACTAL_NZ_C0_4 = 53,
    ACL_FORMAT_FRACTAL_NZ_C0_8 = 54,
} aclFormat;

typedef FOOTHILL_C_ENUM{
    ACL_DEVICE_INFO_UNDEFINED = -1,
    ACL_DEVICE_INFO_AI_CORE_NUM = 0,
    ACL_DEVICE_INFO_VECTOR_CORE_NUM = 1,
    ACL_DEVICE_INFO_L2_SIZE = 2,
} aclDeviceInfo;

/* Bytes in one element: 1 for types narrower than a byte, 0 for strings and unknown types. */
size_t aclDataTypeSize(aclDataType dataType);

float aclFloat16ToFloat(aclFloat16 value);

/* Rounds to nearest, ties to even; overflows to infinity. */
aclFloat16 aclFloatToFloat16(float value);

/* The simulated chip, such as "Ascend910B3". Never null. */
const char* aclrtGetSocName(void);

aclError aclGetDeviceCapability(uint32_t deviceId, aclDeviceInfo deviceInfo, int64_t* value);

FOOTHILL_END_C_API

#endif /* FOOTHILL_ACL_ACL_BASE_H_ */
