#include "python/torch/routes.h"

namespace foothill::python::torch {
namespace {

using enum MustBeFinite;

using One = ReturnedTensor;
using Three = ThreeTensors;
using In = const Tensor&;
using Weight = const OptionalTensor&;
using Sizes = IntArrayRef;
using Scale = OptionalReal;
using Divisor = std::optional<int64_t>;

constexpr Signature kResize = SignatureOf<One, In, Sizes, bool, Scale, Scale>::spelt(
    "RKNS_6TensorEN3c108ArrayRefIlEEbSt8optionalIdES8_");
constexpr Signature kResizeBackward = SignatureOf<One, In, Sizes, Sizes, bool, Scale, Scale>::spelt(
    "RKNS_6TensorEN3c108ArrayRefIlEES6_bSt8optionalIdES8_");
constexpr Signature kNearest = SignatureOf<One, In, Sizes, Scale, Scale>::spelt(
    "RKNS_6TensorEN3c108ArrayRefIlEESt8optionalIdES8_");
constexpr Signature kNearestBackward = SignatureOf<One, In, Sizes, Sizes, Scale, Scale>::spelt(
    "RKNS_6TensorEN3c108ArrayRefIlEES6_St8optionalIdES8_");
constexpr Signature kLoss = SignatureOf<TwoTensors, In, In, Weight, int64_t, int64_t>::spelt(
    "RKNS_6TensorES3_RKSt8optionalIS1_Ell");
constexpr Signature kLossBackward =
    SignatureOf<One, In, In, In, Weight, int64_t, int64_t, In>::spelt(
        "RKNS_6TensorES3_S3_RKSt8optionalIS1_EllS3_");
constexpr Signature kSoftmax = SignatureOf<One, In, int64_t, bool>::spelt("RKNS_6TensorElb");
constexpr Signature kSoftmaxBackward =
    SignatureOf<One, In, In, int64_t, ScalarType>::spelt("RKNS_6TensorES3_lN3c1010ScalarTypeE");
constexpr Signature kConvolution =
    SignatureOf<One, In, In, Weight, Sizes, Sizes, Sizes, bool, Sizes, int64_t>::spelt(
        "RKNS_6TensorES3_RKSt8optionalIS1_EN3c108ArrayRefIlEESA_SA_bSA_l");
constexpr Signature kConvolutionBackward =
    SignatureOf<Three, In, In, In, std::optional<Sizes>, Sizes, Sizes, Sizes, bool, Sizes, int64_t,
                OutputMask>::
        spelt(
            "RKNS_6TensorES3_S3_N3c1016OptionalArrayRefIlEENS4_8ArrayRefIlEES8_S8_bS8_"
            "lSt5arrayIbLm3EE");
constexpr Signature kTwoTensors = SignatureOf<One, In, In>::spelt("RKNS_6TensorES3_");
constexpr Signature kBatchNorm =
    SignatureOf<Three, In, Weight, Weight, Weight, Weight, bool, double, double>::spelt(
        "RKNS_6TensorERKSt8optionalIS1_ES7_S7_S7_bdd");
constexpr Signature kMaxPool = SignatureOf<TwoTensors, In, Sizes, Sizes, Sizes, Sizes, bool>::spelt(
    "RKNS_6TensorEN3c108ArrayRefIlEES6_S6_S6_b");
constexpr Signature kAveragePool =
    SignatureOf<One, In, Sizes, Sizes, Sizes, bool, bool, Divisor>::spelt(
        "RKNS_6TensorEN3c108ArrayRefIlEES6_S6_bbSt8optionalIlE");
constexpr Signature kAveragePoolBackward =
    SignatureOf<One, In, In, Sizes, Sizes, Sizes, bool, bool, Divisor>::spelt(
        "RKNS_6TensorES3_N3c108ArrayRefIlEES6_S6_bbSt8optionalIlE");
constexpr Signature kAdaptivePool =
    SignatureOf<One, In, Sizes>::spelt("RKNS_6TensorEN3c108ArrayRefIlEE");

constexpr Route for_every_device(Route route) {
  route.home = "compositeexplicitautograd";
  return route;
}

constexpr Route if_needed(bool (*is_needed)(), Route route) {
  route.is_needed = is_needed;
  return route;
}

}  // namespace

constexpr std::array<Route, kRouteCount> kRoutes = std::to_array<Route>({
    {"hardshrink", "aclnnHardshrink", nullptr, shrink},
    {"hardshrink_backward", "aclnnHardshrinkBackward", nullptr, shrink_backward},
    {"softshrink", "aclnnSoftshrink", nullptr, shrink},
    {"softshrink_backward", "aclnnSoftshrinkBackward", nullptr, shrink_backward},
    {"upsample_bicubic2d", "aclnnUpsampleBicubic2d", &kResize, resize, kInput},
    {"upsample_bicubic2d_backward", "aclnnUpsampleBicubic2dBackward", &kResizeBackward,
     bicubic_backward, kResult},
    {"_upsample_bicubic2d_aa", "aclnnUpsampleBicubic2dAA", &kResize, antialiased, kInput},
    {"_upsample_bicubic2d_aa_backward", "aclnnUpsampleBicubic2dAAGrad", &kResizeBackward,
     antialiased_backward, kResult},
    {"upsample_bilinear2d", "aclnnUpsampleBilinear2d", &kResize, bilinear, kInput},
    {"upsample_bilinear2d_backward", "aclnnUpsampleBilinear2dBackward", &kResizeBackward, resize,
     kResult},
    {"upsample_nearest2d", "aclnnUpsampleNearest2dV2", &kNearest, nearest},
    {"upsample_nearest2d_backward", "aclnnUpsampleNearest2dBackward", &kNearestBackward,
     nearest_backward},
    {"nll_loss_forward", "aclnnNLLLoss", &kLoss, loss},
    {"nll_loss_backward", "aclnnNLLLossBackward", &kLossBackward, loss_backward, kNothing, 1},
    {"nll_loss2d_forward", "aclnnNLLLoss2d", &kLoss, loss},
    {"nll_loss2d_backward", "aclnnNLLLoss2dBackward", &kLossBackward, pixel_loss_backward, kNothing,
     1},
    {"_softmax", "aclnnSoftmax", &kSoftmax, softmax},
    {"_softmax_backward_data", "aclnnSoftmaxBackward", &kSoftmaxBackward, softmax_backward},
    {"_log_softmax", "aclnnLogSoftmax", &kSoftmax, softmax},
    {"_log_softmax_backward_data", "aclnnLogSoftmaxBackward", &kSoftmaxBackward,
     log_softmax_backward},
    for_every_device({"convolution", "aclnnConvolution", &kConvolution, convolution}),
    for_every_device({"convolution_backward", "aclnnConvolutionBackward", &kConvolutionBackward,
                      convolution_backward}),
    if_needed(has_only_avx2, {"mm", "aclnnMm", &kTwoTensors, narrow_product}),
    if_needed(has_only_avx2, {"bmm", "aclnnBatchMatMul", &kTwoTensors, narrow_product}),
    {"native_batch_norm", "aclnnBatchNorm", &kBatchNorm, batch_norm},
    {"max_pool2d_with_indices", "aclnnMaxPool2dWithIndices", &kMaxPool, max_pool},
    {"avg_pool2d", "aclnnAvgPool2d", &kAveragePool, average_pool},
    {"avg_pool2d_backward", "aclnnAvgPool2dBackward", &kAveragePoolBackward, average_pool_backward,
     kNothing, 1},
    {"_adaptive_avg_pool2d", "aclnnAdaptiveAvgPool2d", &kAdaptivePool, adaptive_pool},
});

}  // namespace foothill::python::torch
