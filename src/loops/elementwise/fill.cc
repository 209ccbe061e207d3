#include "loops/elementwise/fill.h"

#include "kernels/convert.h"
#include "loops/elementwise/loop.h"
#include "loops/scalars.h"

namespace foothill {

Work fill_with(const Operand& out, const Scalar& value) {
  FormulaPipeline pipeline(fill_kernel(), true);
  pipeline.add_output(Pipeline(bits_of(out.dtype)));
  const Scalar element = converted(value, out.dtype);
  pipeline.add_scalar(std::span(element.bytes).first(bytes_of(out.dtype)));
  return map_elements(std::move(pipeline), std::array{&out});
}

}  // namespace foothill
