// LoadData: fractals as they are, transposed squares, and the windows of an image as rows.
#include "ascendc/calls/cube_operand.h"
#include "base/arithmetic.h"

namespace foothill::kernel::cube {

using namespace ascendc;

namespace {

constexpr Row kLoadFromL1 = {"a load of fractals from L1", PIPE_MTE1};
constexpr Row kLoadFromGlobal = {"a load of fractals from global memory", PIPE_MTE2};
constexpr Row kLoadImage = {"a load of an image's windows", PIPE_MTE1};

constexpr EnumSet<Space> kL0Inputs = {Space::kL0A, Space::kL0B};

// Transposes each of `count` squares. The fractals of a square lie side by side if a line is
// shorter than 16 lanes, and one below another if it is longer.
void transpose_squares(Element element, int64_t count, const Staged& from, Staged& to) {
  const int64_t lanes = lanes_in_block(element);
  const int64_t side = std::max(lanes, kFractalLines);
  for (int64_t first = 0; first < count * side * side; first += side * side) {
    for (int64_t strip = 0; strip < side; strip += lanes) {
      for (int64_t row = 0; row < side; ++row) {
        const int64_t line = first + strip * side + row * lanes;
        const int64_t column = first + row / lanes * lanes * side + row % lanes;
        for (int64_t i = 0; i < lanes; ++i)
          to.copy_lane(line + i, from, column + (strip + i) * lanes, element.bits);
      }
    }
  }
}

// Reads the fractals or squares that either kind of params names.
template <class Params>
Staged& read_repeats(Core& core, const CubeOperand& src, const Params& params, int64_t unit) {
  require_field(core, "startIndex", params.startIndex);
  require_field(core, "repeatTimes", params.repeatTimes, UINT8_MAX);
  require_stride(core, "srcStride", params.srcStride, params.repeatTimes);
  require_stride(core, "dstGap", params.dstGap, params.repeatTimes);
  require_field(core, "addrMode", params.addrMode, 1);
  Staged& in = stage(core, core.cube.in, params.repeatTimes * unit);
  const int64_t stride = params.addrMode == 0 ? params.srcStride : -params.srcStride;
  src.read(params.startIndex * unit, {params.repeatTimes, unit, stride * unit}, in);
  return in;
}

// The matrix that has a row for each place of the filter, and a block of columns for each group of
// channels and each tap. The image lies group by group, then row by row, with a block for each
// pixel.
class WindowMatrix {
 public:
  WindowMatrix(const CubeState::Image& image, const ImageWindows& windows)
      : image_(image),
        windows_(windows),
        filter_width_(windows.filterW + (windows.filterSizeW ? 256 : 0)),
        filter_height_(windows.filterH + (windows.filterSizeH ? 256 : 0)) {}

  bool is_valid() const {
    return std::min({windows_.strideW, windows_.strideH, filter_width_, filter_height_,
                     windows_.dilationFilterW, windows_.dilationFilterH}) > 0 &&
           across() > 0 && down() > 0;
  }
  int64_t rows() const { return across() * down(); }
  int64_t taps() const { return filter_width_ * filter_height_; }

  // The image's block for a block of the matrix, or nothing in the padding.
  std::optional<int64_t> source_of(int64_t row, int64_t block) const {
    const int64_t tap = block % taps();
    const int64_t x = row % across() * windows_.strideW +
                      tap % filter_width_ * windows_.dilationFilterW - image_.pads[0];
    const int64_t y = row / across() * windows_.strideH +
                      tap / filter_width_ * windows_.dilationFilterH - image_.pads[2];
    if (x < 0 || x >= image_.width || y < 0 || y >= image_.height) return std::nullopt;
    return (block / taps() * image_.height + y) * image_.width + x;
  }

 private:
  static int64_t places(int64_t padded, int64_t filter, int64_t dilation, int64_t stride) {
    const int64_t room = padded - (filter - 1) * dilation - 1;
    return room < 0 ? 0 : room / stride + 1;
  }
  int64_t across() const {
    return places(image_.width + image_.pads[0] + image_.pads[1], filter_width_,
                  windows_.dilationFilterW, windows_.strideW);
  }
  int64_t down() const {
    return places(image_.height + image_.pads[2] + image_.pads[3], filter_height_,
                  windows_.dilationFilterH, windows_.strideH);
  }

  CubeState::Image image_;
  ImageWindows windows_;
  int64_t filter_width_;
  int64_t filter_height_;
};

WindowMatrix checked_matrix(Core& core, const ImageWindows& windows, int64_t lanes) {
  require_field(core, "channelSize", windows.channelSize);
  require_field(core, "kExtension", windows.kExtension);
  require_field(core, "mExtension", windows.mExtension);
  require_field(core, "kStartPt", windows.kStartPt);
  require_field(core, "mStartPt", windows.mStartPt);
  require_field(core, "strideW", windows.strideW, UINT8_MAX);
  require_field(core, "strideH", windows.strideH, UINT8_MAX);
  require_field(core, "filterW", windows.filterW, UINT8_MAX);
  require_field(core, "filterH", windows.filterH, UINT8_MAX);
  require_field(core, "dilationFilterW", windows.dilationFilterW, UINT8_MAX);
  require_field(core, "dilationFilterH", windows.dilationFilterH, UINT8_MAX);
  require_zero(core, "enSmallK", windows.enSmallK ? 1 : 0);
  require_multiple(core, "channelSize", windows.channelSize, lanes);
  require_multiple(core, "kStartPt", windows.kStartPt, lanes);
  const WindowMatrix matrix(
      setting_from(core, "SetFmatrix", core.cube.images[windows.fMatrixCtrl ? 1 : 0]), windows);
  if (!matrix.is_valid()) {
    core.stop(Check::kBadArgument, [] {
      return "the filter must fit in the padded image, and its sizes, strides and dilations must "
             "be positive";
    });
  }
  return matrix;
}

// Fills `to` with strips of `height` rows, one for each block of columns. The rest is garbage.
void read_windows(Core& core, const CubeOperand& src, Element element, const ImageWindows& windows,
                  int64_t height, int64_t strips, Staged& to) {
  const int64_t lanes = lanes_in_block(element);
  const WindowMatrix matrix = checked_matrix(core, windows, lanes);
  const int64_t first_block = windows.kStartPt / lanes;
  const int64_t blocks = std::min(ceil_div(windows.kExtension, lanes),
                                  windows.channelSize / lanes * matrix.taps() - first_block);
  const int64_t rows = std::min(windows.mExtension, matrix.rows() - windows.mStartPt);
  const Value beyond = garbage_from(core.origin_here("beyond the windows that were loaded at"));
  stage(core, to, strips * height * kBlockBytes);
  for (int64_t strip = 0; strip < strips; ++strip) {
    for (int64_t row = 0, count = 1; row < height; row += count, count = 1) {
      const int64_t at = (strip * height + row) * kBlockBytes;
      const auto source = [&](int64_t later) {
        return matrix.source_of(windows.mStartPt + row + later, first_block + strip);
      };
      if (strip >= blocks || row >= rows) {
        to.fill(at, kBlockBytes, element, beyond);
      } else if (const std::optional<int64_t> block = source(0)) {
        while (row + count < rows && source(count) == *block + count) ++count;
        src.read(*block * kBlockBytes, {count, kBlockBytes}, to, at);
      } else {
        to.fill(at, kBlockBytes, element,
                {setting_from(core, "SetLoadDataPaddingValue", core.cube.image_padding)});
      }
    }
  }
}

}  // namespace

void load_fractals(const char* call, const Place& to, const Place& from,
                   const AscendC::LoadData2DParams& params) {
  Core& core = enter({from.is_global ? kLoadFromGlobal : kLoadFromL1, call});
  if (skips_cube_work(core)) return;
  const CubeOperand dst(core, "dst", to);
  const CubeOperand src(core, "src", from);
  src.require_in({Space::kL1}, true);
  dst.require_in(from.is_global ? EnumSet{Space::kL1, Space::kL0A, Space::kL0B} : kL0Inputs);
  core.require_type("dst", to.element);
  require_zero(core, "sid", params.sid);
  if (params.ifTranspose && (from.is_global || to.element.bits != 16)) {
    core.stop(Check::kUnsupportedType, [&] {
      return text(
          "ifTranspose needs 2-byte elements in L1, but src is {} in {}\nLoadDataWithTranspose "
          "takes other sizes",
          name_of(to.element.type), from.is_global ? "global memory" : "L1");
    });
  }
  const int64_t count = params.repeatTimes;
  const Staged& in = read_repeats(core, src, params, kFractalBytes);
  if (params.ifTranspose)
    transpose_squares(to.element, count, in, stage(core, core.cube.out, count * kFractalBytes));
  dst.write(0, {count, kFractalBytes, (1 + params.dstGap) * kFractalBytes},
            params.ifTranspose ? core.cube.out : in);
}

void load_transposed(const char* call, const Place& to, const Place& from,
                     const AscendC::LoadData2dTransposeParams& params) {
  Core& core = enter({kLoadFromL1, call});
  if (skips_cube_work(core)) return;
  const CubeOperand dst(core, "dst", to);
  const CubeOperand src(core, "src", from);
  src.require_in({Space::kL1});
  dst.require_in(kL0Inputs);
  dst.require_type({Type::kInt4, Type::kInt8, Type::kUint8, Type::kInt16, Type::kUint16,
                    Type::kInt32, Type::kUint32, Type::kHalf, Type::kBfloat16, Type::kFloat});
  const int64_t side = std::max(lanes_in_block(to.element), kFractalLines);
  const int64_t square = bytes_in(to.element, side * side);
  const int64_t fractals = square / kFractalBytes;
  require_stride(core, "dstFracGap", params.dstFracGap, fractals);
  const Staged& in = read_repeats(core, src, params, square);
  Staged& out = stage(core, core.cube.out, params.repeatTimes * square);
  transpose_squares(to.element, params.repeatTimes, in, out);
  for (int64_t i = 0; i < params.repeatTimes; ++i) {
    dst.write(i * (1 + params.dstGap) * kFractalBytes,
              {fractals, kFractalBytes, (1 + params.dstFracGap) * kFractalBytes}, out, i * square);
  }
}

void load_image(const char* call, const Place& to, const Place& from, const ImageWindows& windows) {
  Core& core = enter({kLoadImage, call});
  if (skips_cube_work(core)) return;
  const CubeOperand dst(core, "dst", to);
  const CubeOperand src(core, "src", from);
  src.require_in({Space::kL1});
  dst.require_in(kL0Inputs);
  // L0B's lines are columns, so that a load to it always transposes.
  const bool is_for_b = dst.is_in(Space::kL0B);
  const bool transposes = is_for_b || windows.enTranspose;
  TypeSet types = kTwoAndFourByteTypes;
  for (const Type narrow : {Type::kInt4, Type::kInt8, Type::kUint8}) {
    if (!transposes) types.insert(narrow);
  }
  dst.require_type(types);

  const int64_t lanes = lanes_in_block(to.element);
  const int64_t height =
      round_up(std::clamp<int64_t>(windows.mExtension, 0, UINT16_MAX), kFractalLines);
  const int64_t width = round_up(std::clamp<int64_t>(windows.kExtension, 0, UINT16_MAX),
                                 transposes ? kFractalLines : lanes);
  Staged& in = core.cube.in;
  read_windows(core, src, to.element, windows, height, width / lanes, in);

  const int64_t bytes = bytes_in(to.element, height * width);
  Staged& out = stage(core, core.cube.out, bytes);
  const int64_t lines = transposes ? width : height;
  const int64_t depth = transposes ? height : width;
  for (int64_t line = 0; line < lines; ++line) {
    for (int64_t k = 0; k < depth; k += lanes) {
      const int64_t first =
          is_for_b ? k * lines + line * lanes : lane_in_l0a(line, k, depth, lanes);
      for (int64_t i = 0; i < lanes; ++i) {
        const int64_t source = transposes ? (line / lanes * height + k + i) * lanes + line % lanes
                                          : k * height + line * lanes + i;
        out.copy_lane(first + i, in, source, to.element.bits);
      }
    }
  }
  dst.write(0, {1, bytes}, out);
}

void set_image(const char* call, bool is_right, int64_t height, int64_t width,
               const uint8_t* pads) {
  Core& core = enter(call);
  require_field(core, "l1H", height);
  require_field(core, "l1W", width);
  core.cube.images[is_right ? 1 : 0] = {height, width, {pads[0], pads[1], pads[2], pads[3]}};
}

void set_image_padding(const char* call, uint64_t value_bits) {
  enter(call).cube.image_padding = value_bits;
}

}  // namespace foothill::kernel::cube
