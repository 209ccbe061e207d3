// An OpDef, checked and settled for one family of chips.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/chip.h"
#include "base/export.h"
#include "register/op_def.h"

namespace foothill::ascendc {

using detail::AttributeSpec;
using detail::Place;
using detail::TensorSpec;

struct FOOTHILL_API Definition {
  // Fails, naming the file and the line, if the OpDef is malformed. `registered` are the functions
  // from IMPL_OP, which take second place.
  Definition(std::string op_type, Place op_add, const ops::OpDef& written,
             const detail::HostFunctions& registered, ChipFamily family);

  // The inputs and then the outputs.
  std::vector<const TensorSpec*> tensors() const;

  // The input that an output of the same name updates in place, or -1.
  int input_updated_by(const TensorSpec& output) const;

  bool has_config_for(ChipFamily family) const;

  // "x FLOAT, y FLOAT16"
  std::string column_text(int column) const;

  std::string type;
  Place place;
  // Each has a dtype and a format for every column.
  std::vector<TensorSpec> inputs;
  std::vector<TensorSpec> outputs;
  int columns = 0;
  std::vector<AttributeSpec> attributes;
  std::vector<std::string> configs;  // As given to AddConfig.
  std::map<std::string, std::string> extensions;
  detail::HostFunctions functions;
};

// "file:line"
FOOTHILL_API std::string text_of(Place place);

}  // namespace foothill::ascendc
